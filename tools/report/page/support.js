// Small helpers. Names come from hosts, and so enter the document only as text nodes and attribute values.

const byId = id => document.getElementById(id);
const inWords = key => key.replaceAll("_", " ");
const greatest = (values, floor = -Infinity) => values.reduce((one, other) => Math.max(one, other), floor);
const least = values => values.reduce((one, other) => Math.min(one, other), Infinity);
const sum = values => values.reduce((one, other) => one + other, 0);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const inNaturalOrder = new Intl.Collator("en", { numeric: true }).compare;

function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// The most frequent value, and how often it occurs.
function commonest(values) {
  const counts = [...groupBy(values, value => value)].map(([value, same]) => [value, same.length]);
  return counts.sort((one, other) => other[1] - one[1])[0] ?? [undefined, 0];
}

function components(items, neighboursOf) {
  const left = new Set(items);
  const found = [];
  for (const first of left) {
    const members = [first];
    left.delete(first);
    for (const member of members) members.push(...neighboursOf(member).filter(next => left.delete(next)));
    found.push(members);
  }
  return found;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A line is a list of pieces, each a string or a link.
function linkTo(text, query) {
  return { text, query };
}

function rendered(line) {
  return line.map(piece => piece.query
    ? element("a", { href: `#${new URLSearchParams(piece.query)}` }, piece.text) : String(piece));
}

function plainText(line) {
  return line.map(piece => piece.text ?? piece).join("");
}
