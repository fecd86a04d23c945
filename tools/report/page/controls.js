// The pointer and the keys on the drawing.

class Controls {
  // `go` takes the query of an address.
  constructor(drawing, go) {
    Object.assign(this, { drawing, go, camera: drawing.camera, viewport: drawing.viewport });
    this.listenToPointer();
    this.viewport.addEventListener("keydown", event => this.press(event));
    const buttons = { "zoom-in": () => this.zoom(1.5), "zoom-out": () => this.zoom(1 / 1.5), fit: () => drawing.show(),
                      "open-all": () => drawing.openAll(true), "close-all": () => drawing.openAll(false) };
    for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
    byId("open-all").hidden = byId("close-all").hidden = drawing.groups.length === 0;
  }

  placeOf({ clientX, clientY }) {
    const { left, top } = this.viewport.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  listenToPointer() {
    const { viewport } = this;
    viewport.addEventListener("pointerdown", event => {
      if (event.button !== 0) return;
      this.drag = { last: this.placeOf(event), hasMoved: false };
      viewport.setPointerCapture(event.pointerId);
    });
    viewport.addEventListener("pointermove", event => this.move(...this.placeOf(event)));
    viewport.addEventListener("pointerup", event => {
      if (this.drag && !this.drag.hasMoved) this.choose(this.drawing.at(...this.placeOf(event)));
    });
    viewport.addEventListener("lostpointercapture", () => { this.drag = undefined; });
    viewport.addEventListener("wheel", event => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      this.zoom(Math.exp(-clamp(pixels, -300, 300) / 500), ...this.placeOf(event));
    }, { passive: false });
  }

  move(x, y) {
    if (!this.drag) return this.point(this.drawing.at(x, y));
    const [dx, dy] = [x - this.drag.last[0], y - this.drag.last[1]];
    if (!this.drag.hasMoved && Math.hypot(dx, dy) < 4) return;
    this.drag = { last: [x, y], hasMoved: true };
    this.pan(dx, dy);
  }

  pan(dx, dy) {
    this.camera.pan(dx, dy);
    this.drawing.redraw();
  }

  zoom(factor, x, y) {
    this.camera.zoom(factor, x, y);
    this.drawing.redraw();
  }

  press(event) {
    const step = 80;
    const action = {
      ArrowLeft: () => this.pan(step, 0), ArrowRight: () => this.pan(-step, 0),
      ArrowUp: () => this.pan(0, step), ArrowDown: () => this.pan(0, -step),
      "+": () => this.zoom(1.5), "=": () => this.zoom(1.5), "-": () => this.zoom(1 / 1.5), 0: () => this.drawing.show(),
      n: () => this.step(1), p: () => this.step(-1), Enter: () => this.choose(this.drawing.pointed),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  step(by) {
    const inOrder = items => items.flatMap(item => item.open ? [item, ...inOrder(item.children)] : [item]);
    const stops = inOrder(this.drawing.layout.roots);
    const place = stops.indexOf(this.drawing.pointed);
    const next = stops.at(place < 0 ? Math.min(by, 0) : (place + by) % stops.length);
    const [x, y] = this.camera.toScreen(next.x, next.y);
    if (!this.camera.sees(x, y, -20)) this.pan(this.camera.width / 2 - x, this.camera.height / 2 - y);
    this.point(next);
  }

  point(target) {
    if (target === this.drawing.pointed) return;
    this.drawing.pointed = target;
    this.viewport.style.cursor = target ? "pointer" : "";
    byId("pointed").textContent = target ? this.describe(target) : "";
    this.drawing.redraw();
  }

  describe(target) {
    if (target.segments) return this.describeBundle(target);
    const nodes = membersOf(target);
    const contents = `${counted(sum(nodes.map(node => node.hosts.size)), "host port")}, ` +
                     counted(sum(nodes.map(node => node.findings.length)), "finding");
    if (!target.children) return `${target.name}, ${target.guid}: ${counted(target.cables.size, "cable")} to switches, ${contents}`;
    return `${target.label}: ${counted(nodes.length, "switch", "switches")} from ${nodes[0].label} to ${nodes.at(-1).label}, ${contents}`;
  }

  describeBundle({ style, parts, ends }) {
    const { fabric, view } = this.drawing;
    const between = `between ${ends[0].label} and ${ends[1].label}`;
    if (style === "missing") return parts.length === 1 ? parts[0].text : `${parts.length} cables are missing ${between}`;
    const load = view.loads ? `, with a load of ${parts.length > 1 ? "up to " : ""}${greatest(parts.map(cable => loadOf(cable, view)))}` : "";
    if (parts.length > 1) return `${parts.length} ${styles[style].dash ? `${style} ` : ""}cables ${between}${load}`;
    const [{ from, fromPort, to, toPort, rate }] = parts;
    return `${fabric.switches[from].label} port ${fromPort} to ${fabric.switches[to].label} port ${toPort}, ${rate}${load}`;
  }

  choose(target) {
    if (target?.children) this.drawing.toggle(target);
    else this.go(!target ? {} : target.segments ? this.queryOf(target) : { from: target.guid });
  }

  queryOf({ style, parts }) {
    const [first] = parts;
    if (style === "missing") return parts.length === 1 ? { finding: first.index } : { kind: first.kind };
    if (parts.length === 1) return { cable: `${this.drawing.fabric.switches[first.from].guid}:${first.fromPort}` };
    const { visible } = this.drawing.scene;
    const ends = parts.map(({ from, to }) => visible[from] === visible[first.from] ? [from, to] : [to, from]);
    return { cables: [0, 1].map(side => [...new Set(ends.map(pair => pair[side].toString(36)))].join(".")).join(",") };
  }
}
