// Whether it is safe, what is wrong, and what ibweave would gain.

function verdictOf({ tables, views: [{ faults }] }) {
  if (tables === null)
    return ["unchecked", "The site's tables were not checked, as none were given. This page shows ibweave's, which are sound."];
  if (faults.length === 0)
    return ["sound", `The site's tables (${tables}) are sound: every LID is reached from every switch, with no credit loop.`];
  const kinds = [...new Set(faults.map(fault => inWords(fault.kind)))].join(", ");
  const reach = faults.some(fault => fault.between_hosts > 0) ? " Traffic between hosts is affected."
                                                              : " Only packets from or to switches are affected.";
  return ["faulty", `The site's tables (${tables}) are FAULTY: ${kinds}.${reach}`];
}

// Nothing for a change that rounds to 0%.
function changeOf(theirs, ours, higherIsBetter) {
  const percent = Math.round(100 * Math.abs(ours - theirs) / theirs);
  if (!Number.isFinite(percent) || percent === 0) return undefined;
  return { percent, rises: ours > theirs, verdict: ours > theirs === higherIsBetter ? "better" : "worse" };
}

function comparisonOf({ tables, views: [theirs, ours] }) {
  if (tables === null) return "To check and compare the site's tables, name them with --lfts or --tables.";
  if (!ours) return "ibweave has no tables to compare with them.";
  const start = theirs.faults.length > 0 ? "ibweave's tables would be sound" : "ibweave's tables would be sound too";
  if (!theirs.loads) return `${start}. Loads cannot be compared, since some of the site's routes do not arrive.`;
  const clause = (what, figures, higherIsBetter, decimals) => {
    const change = changeOf(...figures, higherIsBetter);
    if (!change) return `the same ${what}`;
    const [before, after] = figures.map(figure => figure.toFixed(decimals));
    return `${change.percent}% ${change.rises ? "more" : "less"} ${what} (${after} against ${before}, which is ${change.verdict})`;
  };
  return `${start}, with ${clause("load on the busiest link", [theirs, ours].map(view => greatest(view.loads, 0)), false, 0)} ` +
         `and ${clause("bandwidth for random traffic", [theirs, ours].map(view => view.bandwidth), true, 3)}.`;
}

function figureRow([label, ...values]) {
  const higherIsBetter = /bandwidth|^Pace/.test(label);
  const isNumber = values.some(value => !Number.isNaN(parseFloat(value)));
  const change = changeOf(...[0, 1].map(place => parseFloat(values[place])), higherIsBetter);
  const cells = [label, isNumber ? (higherIsBetter ? "higher" : "lower") : "", ...values.map(value => value || "-")];
  return element("tr", {}, ...cells.map(cell => element("td", {}, cell)),
                 element("td", { className: change?.verdict ?? "" }, change ? `${change.percent}% ${change.verdict}` : ""));
}

function showFigures({ views, figures }, heaviest) {
  const headings = ["", "Better is", ...views.map(view => view.name), views.length > 1 ? "ibweave's are" : ""];
  byId("figures").append(element("tr", {}, ...headings.map(text => element("th", {}, text))), ...figures.map(figureRow));
  byId("histograms").append(...histograms(views, heaviest));
}

function showFindings(fabric) {
  const kinds = [...groupBy(fabric.findings, finding => finding.kind)];
  const links = kinds.map(([kind, some]) => linkTo(`${inWords(kind)}: ${some.length}`, { kind }));
  byId("cabling").append("Cabling: ", ...rendered(kinds.length > 0 ? links.flatMap(link => [", ", link]).slice(1) : ["nothing unusual"]), ".");
  if (kinds.length === 0) byId("findings").append("Nothing unusual.");
  else offerExport("finding-tools", "findings.csv", () => asCsv([["Kind", "Finding"], ...fabric.findings.map(({ kind, text }) => [kind, text])]));
  for (const [kind, some] of kinds) {
    const [list, more] = [element("ul"), element("button")];
    fillInSteps(list, more, some, ({ text, index }) => listItem([linkTo(text, { finding: index })]), 100);
    byId("findings").append(element("details", { open: some.length <= 5 },
                                    element("summary", {}, `${inWords(kind)}: ${some.length}`), list, more));
  }
}

function showSummary(data, fabric, shapeName) {
  const [className, verdict] = verdictOf(data);
  const [view] = data.views;
  document.title = `ibweave report: ${data.title}`;
  byId("title").append(data.title);
  byId("size").append(`${shapeName}: ${counted(fabric.switches.length, "switch", "switches")}, ` +
                      `${counted(fabric.cables.length, "cable")} between them, ${counted(fabric.hosts.length, "host port")}`);
  byId("answer").className = className;
  byId("verdict").append(verdict);
  byId("comparison").append(comparisonOf(data));
  byId("faults").append(...view.faults.map(({ kind, count, example }, fault) =>
    listItem([linkTo(`${inWords(kind)} (${count})`, { view: 0, fault }), `: ${example}`])));
  byId("warnings").append(...view.warnings.map(warning => listItem(new Selector(fabric, view).linked(warning))));
  showFindings(fabric);
}

function showLegend() {
  const sample = (...lines) => shape("svg", { width: 26, height: 10 }, ...lines.map(([y, { colour, width, dash = [] }]) =>
    shape("path", { d: `M0 ${y}H26`, stroke: colour, "stroke-width": width, "stroke-dasharray": dash.join(" ") })));
  byId("legend").append(...Object.values(styles).map(style => element("span", {}, sample([5, style]), ` ${style.legend}`)),
                        element("span", {}, sample([3, styles.even], [7, styles.even]), " parallel"),
                        element("span", {}, sample([5, { ...styles.missing, width: 10, dash: [0, 16, 10] }]), " has findings"));
}
