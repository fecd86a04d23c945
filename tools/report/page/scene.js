// What there is to draw, given the groups that are open: items (switches and closed groups), frames
// (open groups), and bundles (the cables of one style between two items).

// In the order of drawing. Loads get darker and wider as well as redder, so that they show without colour.
const styles = {
  even: { colour: "#8fa6bf", width: 1, legend: "usual load" },
  busy: { colour: "#e0a030", width: 1.4, legend: "1.25\u00d7 the usual" },
  hot: { colour: "#b8480f", width: 2, legend: "1.75\u00d7" },
  misplaced: { colour: "#00857a", width: 2.5, dash: [10, 3, 2, 3], legend: "misplaced" },
  slow: { colour: "#8a2bc2", width: 3, dash: [3, 3], legend: "slow" },
  missing: { colour: "#e0102f", width: 2.2, dash: [8, 6], legend: "missing" },
  lit: { colour: "#1238d8", width: 2.5, legend: "selected" },
};

// By cable. The usual load is the median of its tier, since tiers differ by design.
// What is far below the busiest cable limits nothing, however unusual it is.
function loadStyles(fabric, view, layout) {
  const tierOf = ({ from, to }) => layout.tierOf(fabric.switches[from], fabric.switches[to]);
  const heaviest = greatest(view.loads ?? [], 0);
  const found = fabric.cables.map(() => "even");
  for (const cables of groupBy(fabric.cables, tierOf).values()) {
    const loads = cables.map(cable => loadOf(cable, view)).filter(Boolean).sort((one, other) => one - other);
    for (const cable of cables.filter(each => 2 * loadOf(each, view) > heaviest)) {
      const ratio = loadOf(cable, view) / loads[loads.length >> 1];
      found[cable.index] = ratio >= 1.75 ? "hot" : ratio >= 1.25 ? "busy" : "even";
    }
  }
  return found;
}

function allGroups(items) {
  return items.filter(item => item.children).flatMap(group => [group, ...allGroups(group.children)]);
}

function visibleItem(node) {
  let visible = node;
  for (let group = node.parent; group; group = group.parent) if (!group.open) visible = group;
  return visible;
}

const membersOf = item => item.members ?? [item];

class Scene {
  constructor(fabric, layout, { view, selection, lightest }) {
    Object.assign(this, { fabric, layout, view, selection, items: [], frames: [], bundles: [] });
    this.collect(layout.roots);
    this.items.forEach((item, place) => Object.assign(item, {
      place,
      busiestInside: undefined,
      findingCount: sum(membersOf(item).map(node => node.findings.length)),
      isLit: membersOf(item).some(node => selection.switches.has(node.index)),
    }));
    this.visible = fabric.switches.map(visibleItem);
    view.styles ??= loadStyles(fabric, view, layout);
    this.markBusyGroups();
    this.bundleCables(fabric.cables.filter(cable =>
      cable.flaw || selection.cables.has(cable.index) || loadOf(cable, view) >= lightest));
    for (const absent of this.byEnds(fabric.findings.filter(finding => finding.isAbsentCable), ({ at, peer }) => [at, peer]))
      this.add("missing", absent, absent.parts.some(finding => selection.findings?.has(finding)));
  }

  collect(items) {
    for (const item of items) {
      (item.open ? this.frames : this.items).push(item);
      if (item.open) this.collect(item.children);
    }
  }

  // A closed group hides its cables, but must not hide that they are busy.
  markBusyGroups() {
    for (const { from, to, index } of this.fabric.cables) {
      const [item, style] = [this.visible[from], this.view.styles[index]];
      if (item === this.visible[to] && style !== "even" && item.busiestInside !== "hot") item.busiestInside = style;
    }
  }

  byEnds(parts, switchesOf) {
    const endsOf = part => switchesOf(part).map(at => this.visible[at]).sort((one, other) => one.place - other.place);
    const keyOf = part => endsOf(part).reduce((key, end) => key * this.items.length + end.place, 0);
    return [...groupBy(parts, keyOf).values()].map(some => ({ parts: some, ends: endsOf(some[0]) }))
      .filter(({ ends }) => ends[0] !== ends[1] || !ends[0].children);
  }

  bundleCables(cables) {
    for (const { parts, ends } of this.byEnds(cables, ({ from, to }) => [from, to])) {
      const loads = parts.map(cable => this.view.styles[cable.index]);
      const sound = ["hot", "busy"].find(style => loads.includes(style)) ?? "even";
      for (const [style, some] of groupBy(parts, cable => cable.flaw ?? sound)) this.add(style, { parts: some, ends });
      const lit = parts.filter(cable => this.selection.cables.has(cable.index));
      if (lit.length > 0) this.add("lit", { parts: lit, ends }, true);
    }
  }

  add(style, { parts, ends }, isLit = false) {
    const [one, other] = ends;
    const above = { x: one.x, y: one.y - 0.6 * pitch };
    let segments = one === other ? [...bowed(one, above, 0.4), ...bowed(above, one, 0.4)] : this.layout.segments(one, other, isLit);
    // A flawed cable bends away from the sound ones between the same ends.
    if (styles[style].dash && segments.length === 1 && !(this.layout instanceof GridLayout) && !this.selection.cables.has(parts[0].index)) {
      const [[x, y, farX, farY]] = segments;
      segments = bowed({ x, y }, { x: farX, y: farY }, { missing: 0.04, slow: -0.04, misplaced: 0.08 }[style]);
    }
    this.bundles.push({ style, parts, ends, segments, isLit, isParallel: parts.length > 1 && !one.children && !other.children });
  }

  // The switch, closed group, open group's heading or bundle at a point. `reach` is a pixel's length.
  at(x, y, reach) {
    const inside = item => Math.abs(x - item.x) <= (item.children ? item.width / 2 : Math.min(9 * reach, item.spacing / 2)) &&
                           Math.abs(y - item.y) <= (item.children ? item.height / 2 : 9 * reach);
    const onHeading = group => inside(group) && y < group.y - group.height / 2 + 18 * reach;
    return this.items.find(inside) ?? this.frames.findLast(onHeading) ?? this.bundleAt(x, y, 5 * reach);
  }

  bundleAt(x, y, within) {
    let [nearest, best] = [undefined, within];
    for (const bundle of this.bundles) {
      for (const [x1, y1, x2, y2] of bundle.segments) {
        const [dx, dy] = [x2 - x1, y2 - y1];
        const share = clamp(((x - x1) * dx + (y - y1) * dy) / (dx * dx + dy * dy), 0, 1);
        const distance = Math.sqrt((x1 + share * dx - x) ** 2 + (y1 + share * dy - y) ** 2);
        const rank = bundle.style === "even" ? distance : distance / 2;
        if (distance < within && rank <= best) [nearest, best] = [bundle, rank];
      }
    }
    return nearest;
  }
}
