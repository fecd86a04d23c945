// Which part of the scene is in view: a point of the scene is at (x * scale + left, y * scale + top).

class Camera {
  scale = 1;
  left = 0;
  top = 0;

  toScreen(x, y) {
    return [x * this.scale + this.left, y * this.scale + this.top];
  }

  toScene(x, y) {
    return [(x - this.left) / this.scale, (y - this.top) / this.scale];
  }

  pan(dx, dy) {
    this.left += dx;
    this.top += dy;
  }

  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const [sceneX, sceneY] = this.toScene(x, y);
    this.scale = clamp(this.scale * factor, Math.min(this.scale, this.smallest), 12);
    [this.left, this.top] = [x - sceneX * this.scale, y - sceneY * this.scale];
  }

  // The scale at which the items fill the view, and their centre.
  fitting(items) {
    const [[left, right], [top, bottom]] = [["x", "width"], ["y", "height"]].map(([axis, size]) =>
      [least(items.map(item => item[axis] - (item[size] ?? pitch) / 2)),
       greatest(items.map(item => item[axis] + (item[size] ?? pitch) / 2))]);
    return { scale: Math.min(2, Math.max(50, this.width - 70) / (right - left), Math.max(50, this.height - 90) / (bottom - top)),
             x: (left + right) / 2, y: (top + bottom) / 2 };
  }

  show(items) {
    const { scale, x, y } = this.fitting(items);
    Object.assign(this, { scale, left: this.width / 2 - x * scale, top: this.height / 2 - y * scale });
  }

  sees(x, y, margin = 0) {
    return x >= -margin && y >= -margin && x <= this.width + margin && y <= this.height + margin;
  }
}
