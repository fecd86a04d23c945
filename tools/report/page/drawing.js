// The switches in rows by level, and the cables between them coloured by load.

// Darker as well as redder, so that the order shows without colour too.
const loadColours = ["#c9d6e3", "#a5c8e1", "#7db9d3", "#62b0ae", "#8fb062", "#d6a132", "#dd7225",
                     "#c9402a", "#9c1238", "#58093c"];
const margin = 24;
const roomForLabels = 110;

function colourIndex(share) {
  return Math.min(loadColours.length - 1, Math.floor(share * loadColours.length));
}

// Each row is sorted by the mean place of its switches' neighbours in the row next to it, down and
// up a few times. That gathers the leaves of a pod, and puts its spines above them.
function arrange(switches) {
  const rows = [];
  for (const node of switches) (rows[node.level] ??= []).push(node);
  const places = new Float64Array(switches.length);
  const spread = row => row.forEach((node, slot) => { places[node.index] = (slot + 0.5) / row.length; });
  const follow = (row, level) => {
    const pull = new Map(row.map(node => {
      const peers = [...node.cables.values()].filter(way => switches[way.peer].level === level);
      const sum = peers.reduce((total, way) => total + places[way.peer], 0);
      return [node, peers.length > 0 ? Math.round(1e6 * sum / peers.length) : 1e6];
    }));
    spread(row.sort((one, other) => pull.get(one) - pull.get(other)));
  };
  rows.forEach(spread);
  for (let round = 0; round < 3; ++round) {
    for (let level = rows.length - 2; level >= 0; --level) follow(rows[level], level + 1);
    for (let level = 2; level < rows.length; ++level) follow(rows[level], level - 1);
  }
  return { rows, places };
}

class Drawing {
  constructor(canvas, fabric) {
    Object.assign(this, { canvas, fabric }, arrange(fabric.switches));
    this.rowHeight = Math.max(40, Math.min(220, 520 / Math.max(1, this.rows.length - 1)));
    this.height = margin + (this.rows.length - 1) * this.rowHeight + roomForLabels;
  }

  point(at) {
    return [margin + this.places[at] * (this.width - 2 * margin),
            margin + this.fabric.switches[at].level * this.rowHeight];
  }

  switchNear(x, y) {
    const row = this.rows[Math.round((y - margin) / this.rowHeight)];
    return row?.[Math.floor((x - margin) / (this.width - 2 * margin) * row.length)];
  }

  draw({ view, heaviest, selection, zoom, threshold }) {
    this.width = Math.floor(this.canvas.parentElement.clientWidth * zoom);
    // Browsers refuse a canvas of more than some 16,000 pixels a side.
    const scale = Math.min(devicePixelRatio, 16000 / Math.max(this.width, this.height));
    Object.assign(this.canvas, { width: this.width * scale, height: this.height * scale });
    Object.assign(this.canvas.style, { width: `${this.width}px`, height: `${this.height}px` });
    this.pen = this.canvas.getContext("2d");
    this.pen.scale(scale, scale);

    const batches = loadColours.map(() => []);
    for (const cable of this.fabric.cables) {
      const load = Math.max(view.loads?.[2 * cable.index] ?? 0, view.loads?.[2 * cable.index + 1] ?? 0);
      if (load >= threshold * heaviest) batches[colourIndex(load / heaviest)].push(cable);
    }
    const dimmed = selection.switches.size > 0;
    batches.forEach((cables, shade) => {
      // A few cables stand out, and thousands only tint.
      const opacity = Math.min(1, 14 * Math.sqrt(zoom / cables.length));
      this.stroke(cables, loadColours[shade], dimmed ? opacity / 5 : opacity, cables.length < 200 ? 1.6 : 1);
    });
    this.stroke([...selection.cables].map(index => this.fabric.cables[index]), "#1238d8", 1, 2);
    for (const row of this.rows) this.drawRow(row, selection.switches);
  }

  stroke(cables, colour, opacity, width) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: colour, globalAlpha: opacity, lineWidth: width });
    for (const { from, to } of cables) {
      const [[x, y], [farX, farY]] = [this.point(from), this.point(to)];
      pen.beginPath();
      if (from === to) {
        pen.arc(x, y - 10, 9, 0, 2 * Math.PI);
      } else {
        pen.moveTo(x, y);
        pen.quadraticCurveTo((x + farX) / 2, (y + farY) / 2 + (y === farY ? this.rowHeight / 2 : 0), farX, farY);
      }
      pen.stroke();
    }
    pen.globalAlpha = 1;
  }

  drawRow(row, lit) {
    const { pen } = this;
    const pitch = (this.width - 2 * margin) / row.length;
    const size = Math.max(1.5, Math.min(12, pitch - 1.5));
    for (const node of row) {
      const [x, y] = this.point(node.index);
      const isLit = lit.has(node.index);
      const width = isLit ? Math.max(size, 6) : size;
      pen.fillStyle = isLit ? "#1238d8" : node.hosts.size > 0 ? "#1c2330" : "#8a93a3";
      pen.fillRect(x - width / 2, y - 6, width, 12);
      if (pitch >= 13 || (isLit && lit.size <= 12)) this.label(node.name, x, y, pitch >= 130);
    }
  }

  label(name, x, y, upright) {
    const { pen } = this;
    const text = name.length > 20 ? `${name.slice(0, 7)}\u2026${name.slice(-12)}` : name;
    pen.save();
    pen.translate(x, y + (upright ? 17 : 9));
    if (!upright) pen.rotate(Math.PI / 2);
    Object.assign(pen, { font: "11px system-ui, sans-serif", textAlign: upright ? "center" : "left",
                         textBaseline: "middle", fillStyle: "#1c2330", strokeStyle: "#fff", lineWidth: 3 });
    pen.strokeText(text, 0, 0, roomForLabels - 12);
    pen.fillText(text, 0, 0, roomForLabels - 12);
    pen.restore();
  }
}
