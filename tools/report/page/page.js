// Fills the page and answers the search. The search lives in the address, so it can be shared.

const data = JSON.parse(byId("data").textContent);
const fabric = new Fabric(data);
const layout = chooseLayout(fabric, data.shape);
const heaviest = greatest(data.views.flatMap(view => view.loads ?? []), 1);
const form = byId("search");
const searchFields = ["from", "to", "tree", "job"];

showSummary(data, fabric, layout.name);
showFigures(data, heaviest);
showLegend();
const drawing = new Drawing(byId("viewport"), fabric, layout);
const cableTable = new CableTable(fabric);

function currentQuery() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

function offerChoices() {
  const offer = (id, names) => new Set(names).forEach(value => byId(id).append(element("option", { value })));
  data.views.forEach((view, index) => form.view.append(new Option(view.name, index)));
  const trees = data.views.flatMap(view => view.trees);
  offer("names", fabric.parts.map(part => part.name));
  offer("trees", trees.map(tree => tree.name || `0x${tree.lid.toString(16)}`));
  offer("jobs", data.views[0].jobs.map(job => job.name));
  form.tree.parentElement.hidden = trees.length === 0;
  form.job.parentElement.hidden = data.views.every(view => view.jobs.length === 0);
}

function showResult({ heading, lines, failed }) {
  Object.assign(byId("heading"), { textContent: heading, className: failed ? "worse" : "" });
  fillInSteps(byId("result"), byId("more-results"), lines, listItem, 100);
  byId("result-tools").hidden = lines.length === 0;
  byId("help").hidden = heading !== "";
  byId("results").scrollTop = 0;
}

async function followAddress(keepsPlace = false) {
  const [address, query] = [location.hash, currentQuery()];
  for (const field of searchFields) form[field].value = query[field] ?? "";
  form.view.selectedIndex = data.views[Number(query.view)] ? Number(query.view) : 0;
  const view = data.views[form.view.selectedIndex];
  const selection = await new Selector(fabric, view).select(query);
  if (address !== location.hash) return;
  showResult(selection);
  cableTable.show(view);
  drawing.select(view, selection, keepsPlace);
  if (selection.heading && !keepsPlace) byId("fabric").scrollIntoView({ block: "nearest" });
  document.body.dataset.shows = address;
}

// Unlike a change of location.hash, this also answers a link that is followed a second time.
function go(query, keepsPlace) {
  const given = Object.entries({ view: form.view.selectedIndex || "", ...query }).filter(([, value]) => value !== "");
  const address = `#${new URLSearchParams(given)}`;
  if (address !== location.hash) history.pushState(null, "", address);
  return followAddress(keepsPlace);
}

// The link may be gone afterwards, and the keyboard would then start again at the top of the page.
async function followLink(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await go(Object.fromEntries(new URLSearchParams(link.hash.slice(1))));
  byId("results").focus({ preventScroll: true });
}

// A tree or a job would otherwise hide the answer to a later search for a host.
function clearOtherSearches({ target }) {
  const kindOf = field => field === "to" ? "from" : field;
  if (!searchFields.includes(target.name)) return;
  for (const field of searchFields) if (kindOf(field) !== kindOf(target.name)) form[field].value = "";
}

function pressAnywhere(event) {
  if (event.key === "Escape") go({});
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  form.from.focus();
  form.from.select();
}

function listen() {
  new Controls(drawing, query => go(query, true));
  form.addEventListener("submit", event => {
    event.preventDefault();
    go(Object.fromEntries(searchFields.map(field => [field, form[field].value])));
  });
  form.addEventListener("reset", event => { event.preventDefault(); go({}); });
  form.addEventListener("input", clearOtherSearches);
  form.view.addEventListener("change", () => go({ ...currentQuery(), view: form.view.value }, true));
  byId("threshold").addEventListener("input", ({ target }) => {
    drawing.lightest = target.valueAsNumber * heaviest;
    drawing.rebuild();
  });
  offerExport("result-tools", "result.txt", () =>
    [drawing.selection.heading, ...drawing.selection.lines.map(plainText), ""].join("\n"));
  document.addEventListener("click", followLink);
  document.addEventListener("keydown", pressAnywhere);
  addEventListener("hashchange", () => followAddress());
  addEventListener("resize", () => { drawing.measure(); drawing.rebuild(); });
}

offerChoices();
followAddress().then(listen);
