// Places what is visible. A switch gets x and y, and a group a box about its x and y. A layout also
// says which line segments stand for the cables between two of them, and which cables are
// of one tier, and so should have like loads.

const pitch = 30;

function straight(one, other) {
  return [[one.x, one.y, other.x, other.y]];
}

function bowed(one, other, bow) {
  const [dx, dy] = [other.x - one.x, other.y - one.y];
  const steps = 8;
  const point = step => {
    const share = step / steps;
    const aside = 4 * bow * share * (1 - share);
    return [one.x + dx * share - dy * aside, one.y + dy * share + dx * aside];
  };
  return Array.from({ length: steps }, (_, step) => [...point(step), ...point(step + 1)]);
}

const topOf = item => item.top ?? item.level;
const bottomOf = item => item.bottom ?? item.level;

// Items whose levels overlap stand side by side.
function bandsOf(items) {
  const overlap = (one, other) => topOf(one) <= bottomOf(other) && topOf(other) <= bottomOf(one);
  const spans = [...groupBy(items, item => `${topOf(item)} ${bottomOf(item)}`).values()];
  return components(spans, one => spans.filter(other => overlap(one[0], other[0])))
    .map(band => new Set(band.flat())).map(band => items.filter(item => band.has(item)));
}

class TreeLayout {
  name = "tree";

  constructor(roots) {
    this.roots = roots;
  }

  arrange(aspect) {
    const width = this.measureAll(this.roots);
    const steps = Math.max(1, greatest(this.roots.map(bottomOf)));
    this.rowHeight = Math.max(90, width / aspect / (steps + 0.8));
    this.placeAll(this.roots, 0, width, 0);
  }

  measureAll(items) {
    return greatest(bandsOf(items).map(band => sum(band.map(item => this.measure(item)))));
  }

  measure(item) {
    if (!item.children) return item.room = pitch;
    return item.room = item.open ? Math.max(4 * pitch, this.measureAll(item.children) + 2 * pitch) : 5 * pitch;
  }

  placeAll(items, left, width, depth) {
    for (const band of bandsOf(items)) {
      const spare = (width - sum(band.map(item => item.room))) / band.length;
      let edge = left;
      for (const item of band) {
        this.place(item, edge + (item.room + spare) / 2, spare, depth);
        edge += item.room + spare;
      }
    }
  }

  place(item, x, spare, depth) {
    Object.assign(item, { x, y: (topOf(item) + bottomOf(item)) / 2 * this.rowHeight });
    if (!item.children) return Object.assign(item, { spacing: pitch + spare, labelAbove: item.level === 0 });
    item.width = item.room - pitch / 2 + (item.open ? 0.9 : 0.4) * spare;
    const span = item.bottom - item.top;
    item.height = this.rowHeight * (item.open ? span + 0.6 - 0.2 * depth : 0.7 * span + 0.3);
    if (item.open) this.placeAll(item.children, x - item.width / 2 + pitch / 2, item.width - pitch, depth + 1);
  }

  tierOf(one, other) {
    return one.level + other.level;
  }

  segments(one, other) {
    if (topOf(one) > topOf(other)) return this.segments(other, one);
    if (one.y === other.y) return bowed(one, other, clamp(0.4 * this.rowHeight / (other.x - one.x), -0.3, 0.3));
    const end = (item, far, side) => !item.children ? item : {
      x: item.x + 0.4 * item.width * Math.tanh((far.x - item.x) / (3 * this.rowHeight)), y: item.y + side * item.height / 2 };
    return straight(end(one, other, 1), end(other, one, -1));
  }
}

// The first two axes make a panel, and the others a table of panels. A cable that wraps round, or
// leaves its panel, is drawn as a stub at each end, in a direction of its axis's own.
class GridLayout {
  constructor(switches, { name, sides, coordinates }) {
    Object.assign(this, { roots: switches, name, sides, coordinates, step: 2 * pitch });
  }

  arrange(aspect) {
    const [width, height] = [0, 1].map(axis => ((this.sides[axis] ?? 1) + 0.8) * this.step);
    const count = this.sides.slice(2).reduce((one, other) => one * other, 1);
    const columns = Math.ceil(count / Math.max(1, Math.round(Math.sqrt(count * width / height / aspect))));
    this.captions = new Map();
    for (const node of this.roots) {
      const [x, y = 0, ...further] = this.coordinates[node.index];
      const panel = further.reduceRight((number, value, axis) => number * this.sides[axis + 2] + value, 0);
      const corner = { x: panel % columns * width, y: Math.floor(panel / columns) * height };
      Object.assign(node, { x: corner.x + x * this.step, y: corner.y + y * this.step, spacing: this.step, labelBeside: true });
      if (count > 1) this.captions.set(panel, { x: corner.x, y: corner.y - 0.55 * this.step, text: `(x, y, ${further.join(", ")})` });
    }
  }

  tierOf(one, other) {
    return this.coordinates[one.index].findIndex((value, axis) => value !== this.coordinates[other.index][axis]);
  }

  segments(one, other, isLit) {
    const [near, far] = [one, other].map(node => this.coordinates[node.index]);
    const axes = [...near.keys()].filter(axis => near[axis] !== far[axis]);
    const [axis] = axes;
    const distance = far[axis] - near[axis];
    if (axes.length === 1 && axis < 2 && Math.abs(distance) === 1) return straight(one, other);
    if (isLit || axes.length !== 1) return bowed(one, other, 0.12);
    const angle = axis < 2 ? axis * Math.PI / 2 : -Math.PI / 2 * (axis - 1) / (this.sides.length - 1);
    const reach = 0.4 * this.step * (Math.abs(distance) === 1 ? distance : -Math.sign(distance));
    return [[one, reach], [other, -reach]].map(([{ x, y }, length]) =>
      [x, y, x + length * Math.cos(angle), y + length * Math.sin(angle)]);
  }
}

// Groups on a circle, with their switches on a circle or in levels. Without groups, switches on a circle.
class CircleLayout {
  constructor(roots, name, hasLevels) {
    Object.assign(this, { roots, name, hasLevels });
  }

  arrange() {
    for (const group of this.roots.filter(item => item.children)) {
      const side = this.hasLevels ? greatest([...groupBy(group.members, node => node.level).values()].map(row => row.length))
                                  : group.members.length / 2.5;
      group.width = group.height = pitch * (group.open ? Math.max(4, side + 2.5) : 3);
    }
    this.encircle(this.roots, { x: 0, y: 0 }, item => 1.45 * (item.width ?? pitch));
    for (const group of this.roots.filter(item => item.open)) {
      if (this.hasLevels) this.placeInLevels(group);
      else this.encircle(group.children, group, () => 1.2 * pitch);
    }
  }

  encircle(items, centre, roomOf) {
    const length = sum(items.map(roomOf));
    const radius = length / (2 * Math.PI) * (items.length < 6 ? 1.3 : 1);
    let before = 0;
    for (const item of items) {
      const angle = 2 * Math.PI * (before + roomOf(item) / 2) / length;
      Object.assign(item, { x: centre.x + radius * Math.sin(angle), y: centre.y - radius * Math.cos(angle),
                            spacing: roomOf(item), labelBeside: true });
      before += roomOf(item);
    }
  }

  placeInLevels({ members, x, y, width, height, top, bottom }) {
    for (const [level, row] of groupBy(members, node => node.level)) {
      row.forEach((node, slot) => Object.assign(node, {
        x: x + (width - pitch) * ((slot + 0.5) / row.length - 0.5),
        y: y + height * ((level - top + 0.5) / (bottom - top + 1) - 0.5), spacing: pitch }));
    }
  }

  tierOf(one, other) {
    return one.parent === other.parent ? "local" : "global";
  }

  segments(one, other) {
    return straight(one, other);
  }
}

function chooseLayout(fabric, shape) {
  if (shape.kind === "grid") return new GridLayout(fabric.switches, shape);
  const isTree = shape.kind === "tree";
  const groups = isTree ? dragonflyPlusGroups(fabric) ?? islandGroups(fabric) : dragonflyGroups(fabric);
  if (groups) return new CircleLayout(groups, `network of ${groups.length} groups`, isTree);
  return isTree ? new TreeLayout(treeGroups(fabric)) : new CircleLayout(fabric.switches, "direct network");
}
