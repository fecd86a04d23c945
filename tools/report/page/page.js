// Fills the page and answers its controls. The search lives in the address, so it can be shared.
// Names come from hosts, and so enter the document only as text nodes and attribute values.

const mostLines = 100;
const data = JSON.parse(document.getElementById("data").textContent);
const fabric = new Fabric(data);
const byId = id => document.getElementById(id);
const drawing = new Drawing(byId("canvas"), fabric);
const form = byId("search");
const state = {
  heaviest: data.views.flatMap(view => view.loads ?? []).reduce((one, other) => Math.max(one, other), 1),
  zoom: 1,
  threshold: 0,
};

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function inWords(key) {
  return key.replaceAll("_", " ");
}

function showSummary() {
  document.title = byId("title").textContent = `ibweave report: ${data.title}`;
  byId("size").append(`${fabric.switches.length} switches, ${fabric.cables.length} cables between them, ` +
                      `${fabric.hosts.length} host ports`);
  for (const { kind, count, example } of data.views[0].faults)
    byId("faults").append(element("li", {}, element("b", {}, `${inWords(kind)} (${count}): `), example));
  for (const warning of data.views[0].warnings) byId("warnings").append(element("li", {}, warning));
  const row = (tag, cells) => element("tr", {}, ...cells.map(cell => element(tag, {}, cell)));
  byId("figures").append(row("th", ["", ...data.views.map(view => view.name)]),
                         ...data.figures.map(cells => row("td", cells.map(cell => cell || "-"))));
  byId("histograms").append(...histograms(data.views, state.heaviest));
  byId("heaviest").append(state.heaviest);
  byId("scale").style.background = `linear-gradient(to right, ${loadColours})`;
}

function showFindings() {
  if (data.findings.length === 0) byId("findings").append("Nothing unusual.");
  for (const kind of new Set(data.findings.map(([each]) => each))) {
    const list = element("ul");
    data.findings.forEach(([each, text], index) => {
      if (each === kind) list.append(element("li", {}, element("a", { href: `#finding=${index}` }, text)));
    });
    const count = list.childElementCount;
    byId("findings").append(element("details", { open: count <= 5 },
                                    element("summary", {}, `${inWords(kind)}: ${count}`), list));
  }
}

function offerChoices() {
  data.views.forEach((view, index) => form.view.append(new Option(view.name, index)));
  for (const name of new Set([...fabric.hosts, ...fabric.switches].map(part => part.name)))
    byId("names").append(element("option", { value: name }));
  const trees = data.views.flatMap(view => view.trees).map(tree => tree.name || `0x${tree.lid.toString(16)}`);
  for (const name of new Set(trees)) byId("trees").append(element("option", { value: name }));
}

async function select({ from, to, tree, finding }, view) {
  if (data.findings[finding]) {
    const [, text, at, port] = data.findings[finding];
    const selection = port === 0 ? fabric.selectParts([fabric.switches[at]], view)
                                 : fabric.selectPorts([[at, port]], view);
    return { ...selection, lines: [text] };
  }
  if (tree) return fabric.selectTree(tree.trim(), view);
  const ends = [from, to].filter(Boolean).map(name => ({ name, found: fabric.find(name, view) }));
  for (const { name, found } of ends) {
    if (found.length === 0) return saying(`No host or switch matches ${name}.`);
    if (ends.length === 1) return fabric.selectParts(found, view);
    if (found.length > 1)
      return saying(`${name} is ambiguous; give one of these GUIDs:`, ...fabric.selectParts(found, view).lines);
  }
  if (ends.length === 0) return saying();
  const [source, destination] = ends.map(end => end.found[0]);
  return isHost(destination) ? fabric.selectRoute(source, destination, view) : saying("A route must end at a host.");
}

async function followAddress() {
  const query = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  for (const field of ["from", "to", "tree"]) form[field].value = query[field] ?? "";
  form.view.selectedIndex = data.views[Number(query.view)] ? Number(query.view) : 0;
  state.view = data.views[form.view.selectedIndex];
  state.selection = await select(query, state.view);
  const { lines } = state.selection;
  const shown = lines.length > mostLines ? [...lines.slice(0, mostLines), `${lines.length - mostLines} more`] : lines;
  byId("result").replaceChildren(...shown.map(line => element("li", {}, line)));
  drawing.draw(state);
  if (query.finding) byId("viewport").scrollIntoView({ block: "center" });
  document.body.dataset.drawnAfter = Math.round(performance.now());
}

function search(changes = {}) {
  location.hash = new URLSearchParams({ ...Object.fromEntries(new FormData(form)), ...changes });
}

function listen() {
  form.addEventListener("submit", event => { event.preventDefault(); search(); });
  form.addEventListener("reset", event => { event.preventDefault(); search({ from: "", to: "", tree: "" }); });
  form.view.addEventListener("change", () => search());
  for (const slider of ["zoom", "threshold"]) {
    byId(slider).addEventListener("input", ({ target }) => {
      state[slider] = target.valueAsNumber;
      drawing.draw(state);
    });
  }
  drawing.canvas.addEventListener("mousemove", ({ offsetX, offsetY }) => {
    const node = drawing.switchNear(offsetX, offsetY);
    if (node) byId("pointed").textContent =
      `${node.name}, ${node.guid}: ${node.cables.size} cables to switches, ${node.hosts.size} host ports`;
  });
  drawing.canvas.addEventListener("click", ({ offsetX, offsetY }) =>
    search({ from: drawing.switchNear(offsetX, offsetY)?.guid ?? "", to: "", tree: "" }));
  addEventListener("hashchange", followAddress);
  addEventListener("resize", () => drawing.draw(state));
}

showSummary();
showFindings();
offerChoices();
followAddress().then(listen);
