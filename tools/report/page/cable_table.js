// The table of the cables between switches. Each is turned so that its busier direction comes first.
// It shows the switches' labels, and exports their whole descriptions.

const cableColumns = ["Load", "From", "Port", "From GUID", "To", "Port", "To GUID", "Rate", "Routes out", "Routes back"];

function cableRow(fabric, view, cable) {
  const links = [2 * cable.index, 2 * cable.index + 1];
  const ends = [[fabric.switches[cable.from], cable.fromPort], [fabric.switches[cable.to], cable.toPort]];
  if (view.loads && view.loads[links[1]] > view.loads[links[0]]) [links, ends].forEach(pair => pair.reverse());
  return { ends, cells: [view.loads?.[links[0]] ?? "", ...ends.flatMap(([node, port]) => [node.name, port, node.guid]),
                         cable.rate, ...links.map(link => view.routes?.[link] ?? "")] };
}

class CableTable {
  column = 0;
  direction = -1;

  constructor(fabric) {
    this.fabric = fabric;
    this.headings = cableColumns.map((name, column) =>
      element("th", { scope: "col" }, element("button", { onclick: () => this.sortBy(column) }, name)));
    byId("cables").tHead.append(element("tr", {}, ...this.headings));
    offerExport("cable-tools", "cables.csv", () => asCsv([cableColumns, ...this.rows.map(row => row.cells)]));
  }

  show(view) {
    if (view === this.view) return;
    this.view = view;
    this.rows = this.fabric.cables.map(cable => cableRow(this.fabric, view, cable));
    byId("cables-of").textContent = `${view.name} tables. ` + (view.loads
      ? "A load is the routes in the busier direction, weighed by the rate." : "There are no loads, since some routes do not arrive.");
    this.fill();
  }

  sortBy(column) {
    const isNumber = typeof this.rows[0]?.cells[column] === "number";
    this.direction = column === this.column ? -this.direction : isNumber ? -1 : 1;
    this.column = column;
    this.fill();
  }

  fill() {
    const { column, direction } = this;
    const compare = (one, other) => typeof one === "number" ? one - other
      : cableColumns[column].endsWith("GUID") ? (one > other) - (one < other) : inNaturalOrder(one, other);
    this.rows.sort((one, other) => direction * compare(one.cells[column], other.cells[column]));
    this.headings.forEach((heading, each) =>
      heading.setAttribute("aria-sort", each !== column ? "none" : direction > 0 ? "ascending" : "descending"));
    fillInSteps(byId("cables").tBodies[0], byId("more-cables"), this.rows, row => this.render(row), 15);
  }

  render({ ends, cells }) {
    const linked = ends.flatMap(([node, port]) => [linkTo(node.label, { from: node.guid }), portLink(node, port, String(port)), node.guid]);
    const pieces = [portLink(...ends[0], String(cells[0] === "" ? "show" : cells[0])), ...linked, ...cells.slice(7)];
    return element("tr", {}, ...pieces.map(piece => element("td", {}, ...rendered([piece]))));
  }
}
