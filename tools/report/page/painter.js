// Paints a scene on a canvas. Lines and letters keep their size at any zoom.

const ink = "#1c2330";
const strandsOf = ({ isParallel, parts }) => isParallel ? Math.min(parts.length, 4) : 1;

class Painter {
  constructor(canvas, camera) {
    Object.assign(this, { canvas, camera, pen: canvas.getContext("2d") });
  }

  clear() {
    const { canvas, camera, pen } = this;
    const [width, height] = [camera.width, camera.height].map(side => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, camera.width, camera.height);
    Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
  }

  paintCables({ bundles, selection }) {
    this.clear();
    const byStyle = groupBy(bundles, bundle => bundle.style);
    for (const [name, style] of Object.entries(styles)) {
      const some = byStyle.get(name) ?? [];
      const length = sum(some.map(bundle => strandsOf(bundle) *
        sum(bundle.segments.map(([x, y, farX, farY]) => Math.hypot(farX - x, farY - y)))));
      // A few cables stand out, and thousands only tint.
      const cover = length * Math.min(this.camera.scale, 2 * this.camera.smallest) / (this.camera.width * this.camera.height);
      const opacity = name === "even" ? clamp(0.12 / cover, 0.03, 0.8) : clamp(0.15 / cover, 0.25, 1);
      for (const bundle of some) {
        const fades = selection.switches.size > 0 && !bundle.isLit;
        this.stroke(bundle, style, fades ? Math.min(opacity, 0.25) : opacity, some.length > 1500);
      }
    }
    this.pen.globalAlpha = 1;
    this.pen.setLineDash([]);
  }

  // Lines of one pixel are drawn many times faster than wider ones.
  stroke({ segments, parts, isParallel }, { colour, width, dash = [] }, opacity, isOneOfMany = false) {
    const { pen, camera } = this;
    const weight = isParallel ? 0 : Math.log2(parts.length) / 3;
    Object.assign(pen, { strokeStyle: colour, globalAlpha: opacity, lineWidth: isOneOfMany ? 1 / devicePixelRatio : width + weight });
    pen.setLineDash(dash);
    const strands = isOneOfMany ? 1 : strandsOf({ isParallel, parts });
    pen.beginPath();
    for (let strand = 0; strand < strands; ++strand) {
      const aside = (strand - (strands - 1) / 2) * (width + 1.5);
      segments.forEach(([x, y, farX, farY], place) => {
        const shift = aside / Math.hypot(farX - x, farY - y) / camera.scale;
        const [dx, dy] = [(y - farY) * shift, (farX - x) * shift];
        if (segments[place - 1]?.[2] !== x || segments[place - 1][3] !== y) pen.moveTo(...camera.toScreen(x + dx, y + dy));
        pen.lineTo(...camera.toScreen(farX + dx, farY + dy));
      });
    }
    pen.stroke();
  }

  paintItems({ frames, items, layout, selection }, pointed) {
    this.clear();
    if (pointed?.segments) this.stroke(pointed, { ...styles[pointed.style], colour: ink, width: 3 }, 1);
    this.pen.setLineDash([]);
    for (const frame of frames) this.paintFrame(frame, frame === pointed);
    for (const { x, y, text } of layout.captions?.values() ?? []) this.write(text, ...this.camera.toScreen(x, y), "left", "#525c6b");
    for (const item of items) {
      if (item.children) this.paintGroup(item, item === pointed);
      else this.paintSwitch(item, item === pointed);
    }
    this.written = [];
    const isChosen = node => selection.shown.size <= 16 && selection.shown.has(node.index);
    const switches = items.filter(item => !item.children);
    for (const node of switches.filter(isChosen)) this.labelSwitch(node, true);
    for (const node of switches.filter(each => !isChosen(each))) this.labelSwitch(node, false);
  }

  boxOf({ x, y, width, height }) {
    return [...this.camera.toScreen(x - width / 2, y - height / 2), width * this.camera.scale, height * this.camera.scale];
  }

  paintFrame(group, isPointed) {
    const [left, top, width, height] = this.boxOf(group);
    Object.assign(this.pen, { strokeStyle: isPointed ? ink : "#b9c2cf", lineWidth: 1 }).strokeRect(left, top, width, height);
    const text = `\u2212 ${group.label}`;
    if (this.widthOf(text) < width) this.write(text, clamp(4, left + 4, left + width - this.widthOf(text)), top + 9, "left", "#525c6b");
  }

  paintGroup(group, isPointed) {
    const [left, top, width, height] = this.boxOf(group);
    Object.assign(this.pen, { fillStyle: group.isLit ? "#dfe6ff" : "#eef2f7", lineWidth: isPointed ? 2.5 : 1,
                              strokeStyle: isPointed ? ink : group.isLit ? styles.lit.colour : "#8794a6" });
    this.pen.fillRect(left, top, width, height);
    this.pen.strokeRect(left, top, width, height);
    if (group.busiestInside)
      Object.assign(this.pen, { fillStyle: styles[group.busiestInside].colour }).fillRect(left, top + height - 5, width, 5);
    const [x, y] = [left + width / 2, top + height / 2];
    const lines = [`+ ${group.label}`, counted(group.members.length, "switch", "switches")];
    if (lines.every(line => this.widthOf(line) < width) && height > 28)
      lines.forEach((line, place) => this.write(line, x, y - 7 + 14 * place, "center", place ? "#525c6b" : ink));
    else if (width > 11 && height > 1.5 * width) this.write(group.label, x, y, "center", ink, true);
    else if (width > 11) this.write(this.widthOf(group.label) < width ? group.label : group.label.split(" ").at(-1), x, y, "center", ink);
    if (group.findingCount > 0) this.paintCount(group.findingCount, left + width, top);
  }

  paintCount(count, right, top) {
    const width = this.widthOf(String(count)) + 6;
    Object.assign(this.pen, { fillStyle: styles.missing.colour, textAlign: "center" }).fillRect(right - width, top - 7, width, 15);
    Object.assign(this.pen, { fillStyle: "#fff" }).fillText(count, right - width / 2, top + 1);
  }

  paintSwitch(node, isPointed) {
    const [x, y] = this.camera.toScreen(node.x, node.y);
    if (!this.camera.sees(x, y, 10)) return;
    const size = clamp(node.spacing * this.camera.scale * (node.labelBeside ? 0.25 : 0.6), node.isLit || node.findingCount ? 6 : 2, 12);
    this.pen.fillStyle = node.isLit ? styles.lit.colour : node.findingCount ? styles.missing.colour : node.hosts.size ? "#3b4759" : "#8a93a3";
    this.pen.fillRect(x - size / 2, y - size / 2, size, size);
    if (isPointed) Object.assign(this.pen, { strokeStyle: ink, lineWidth: 2 }).strokeRect(x - 9, y - 9, 18, 18);
  }

  // A label that would cover an earlier one is left out.
  labelSwitch(node, isChosen) {
    const [x, y] = this.camera.toScreen(node.x, node.y);
    const room = node.spacing * this.camera.scale;
    if (!this.camera.sees(x, y, 20) || (!isChosen && room < 13)) return;
    const length = node.labelWidth ??= this.widthOf(node.label);
    if (node.labelBeside && !isChosen && length + 24 > room) return;
    const isTurned = !node.labelBeside && !isChosen && length + 6 > room;
    const [width, height] = isTurned ? [12, length] : [length, 13];
    const centre = [x + (node.labelBeside ? width / 2 + 5 : 0), y + (node.labelAbove ? -1 : 1) * (height / 2 + 8)];
    if (isChosen) centre[0] = clamp(centre[0], width / 2, this.camera.width - width / 2);
    const covers = ([otherX, otherY, otherWidth, otherHeight]) =>
      2 * Math.abs(otherX - centre[0]) < width + otherWidth && 2 * Math.abs(otherY - centre[1]) < height + otherHeight;
    for (let tries = 0; isChosen && tries < 4 && this.written.some(covers); ++tries) centre[1] += node.labelAbove ? -14 : 14;
    if (this.written.some(covers)) return;
    this.written.push([...centre, width, height]);
    Object.assign(this.pen, { fillStyle: "#ffffffd0" }).fillRect(centre[0] - width / 2, centre[1] - height / 2, width, height);
    this.write(node.label, ...centre, "center", isChosen ? styles.lit.colour : ink, isTurned);
  }

  widthOf(text) {
    return this.pen.measureText(text).width;
  }

  write(text, x, y, textAlign, fillStyle, isTurned = false) {
    const { pen } = this;
    pen.save();
    pen.translate(Math.round(x), Math.round(y));
    if (isTurned) pen.rotate(-Math.PI / 2);
    Object.assign(pen, { textAlign, fillStyle }).fillText(text, 0, 0);
    pen.restore();
  }
}
