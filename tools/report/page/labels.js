// Short names for switches, which keep the part that differs.

function withoutCommonWords(names) {
  const words = names.map(name => name.split(/[\s:;/]+/).filter(Boolean));
  const uses = groupBy(words.flatMap(some => [...new Set(some)]), word => word);
  const isCommon = word => uses.get(word).length > Math.max(2, 0.6 * names.length);
  return words.map(some => some.filter(word => !isCommon(word)).join(" "));
}

function withoutCommonStart(names) {
  let start = names[0].replace(/[^-_. ]*$/, "");
  while (!names.every(name => name.startsWith(start))) start = start.replace(/[^-_. ]*.$/, "");
  const rests = names.map(name => name.slice(start.length));
  return names.length > 2 && rests.every(rest => rest.length > 3) ? rests : names;
}

// Switches that keep a factory description are told apart by the ends of their GUIDs.
function labelSwitches(switches) {
  const labels = withoutCommonStart(withoutCommonWords(switches.map(node => node.name)));
  for (const [label, same] of groupBy(switches, node => labels[node.index])) {
    let digits = 4;
    while (digits < 16 && new Set(same.map(node => node.guid.slice(-digits))).size < same.length) digits += 2;
    for (const node of same) {
      node.label = label && same.length === 1 ? label : `${label.slice(0, 12)} \u2026${node.guid.slice(-digits)}`.trim();
    }
  }
}
