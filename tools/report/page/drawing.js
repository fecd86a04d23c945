// The drawing: which groups are open, what is in view, and when to paint. Cables have a canvas of
// their own. Where they are many, it is only moved and scaled during a gesture, and painted after it.

const mostSwitchesOpenAtFirst = 64;
const mostSwitchesToOpenFor = 40;
// With more, a gesture only moves and scales their picture, and they are painted after a rest.
const mostBundlesPaintedInAFrame = 400;
const restMilliseconds = 200;

class Drawing {
  constructor(viewport, fabric, layout) {
    Object.assign(this, { viewport, fabric, layout, camera: new Camera(), groups: allGroups(layout.roots), lightest: 0 });
    [this.cablePainter, this.itemPainter] = [...viewport.querySelectorAll("canvas")].map(canvas => new Painter(canvas, this.camera));
    for (const group of this.groups) group.open = fabric.switches.length <= mostSwitchesOpenAtFirst;
    this.measure();
  }

  measure() {
    Object.assign(this.camera, { width: this.viewport.clientWidth, height: this.viewport.clientHeight });
  }

  rebuild() {
    this.layout.arrange(this.camera.width / this.camera.height);
    this.scene = new Scene(this.fabric, this.layout, this);
    this.camera.smallest = this.camera.fitting(this.layout.roots).scale / 2;
    this.painted = this.pointed = undefined;
    this.redraw();
  }

  // Groups that were opened only for the last selection close again, unless the view is to stay.
  select(view, selection, keepsPlace) {
    Object.assign(this, { view, selection });
    if (keepsPlace) return this.rebuild();
    for (const group of this.groups.filter(each => each.isOpenForSelection)) this.setOpen(group, false);
    const shown = [...selection.shown].map(at => this.fabric.switches[at]);
    for (const node of shown.length <= mostSwitchesToOpenFor ? shown : []) {
      for (let group = node.parent; group; group = group.parent)
        if (!group.open) Object.assign(group, { open: true, isOpenForSelection: true });
    }
    this.rebuild();
    this.show(shown.length > 0 ? this.scene.items.filter(item => item.isLit) : this.layout.roots);
  }

  setOpen(group, open) {
    Object.assign(group, { open, isOpenForSelection: false });
  }

  toggle(group) {
    this.setOpen(group, !group.open);
    this.rebuild();
    this.show(group.open ? [group] : group.parent ? [group.parent] : this.layout.roots);
    this.pointed = group;
  }

  openAll(open) {
    for (const group of this.groups) this.setOpen(group, open);
    this.rebuild();
    this.show();
  }

  show(items = this.layout.roots) {
    this.camera.show(items);
    this.painted = undefined;
    this.redraw();
  }

  redraw() {
    this.request ??= requestAnimationFrame(() => {
      this.request = undefined;
      this.paintCables();
      this.itemPainter.paintItems(this.scene, this.pointed);
    });
  }

  paintCables() {
    const { camera, painted } = this;
    const { style } = this.cablePainter.canvas;
    clearTimeout(this.rest);
    if (painted && !style.transform && ["scale", "left", "top"].every(key => painted[key] === camera[key])) return;
    if (painted && this.scene.bundles.length > mostBundlesPaintedInAFrame) {
      const factor = camera.scale / painted.scale;
      style.transform = `translate(${camera.left - painted.left * factor}px, ${camera.top - painted.top * factor}px) scale(${factor})`;
      this.rest = setTimeout(() => { this.painted = undefined; this.redraw(); }, restMilliseconds);
      return;
    }
    style.transform = "";
    this.cablePainter.paintCables(this.scene);
    this.painted = { ...camera };
  }

  at(x, y) {
    return this.scene.at(...this.camera.toScene(x, y), 1 / this.camera.scale);
  }
}
