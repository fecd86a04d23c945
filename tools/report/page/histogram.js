// One histogram for each set of tables, on the same axes.

const binCount = 40;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function binsOf(loads, heaviest) {
  const bins = Array(binCount).fill(0);
  for (const load of loads) ++bins[Math.min(binCount - 1, Math.floor(load / heaviest * binCount))];
  return bins;
}

// The height is logarithmic, since one overloaded link among thousands is what matters.
function histogram(view, heaviest, tallest) {
  const [left, base, barWidth, barHeight] = [46, 150, 8, 120];
  const right = left + binCount * barWidth;
  const text = (x, y, anchor, words) => shape("text", { x, y, "text-anchor": anchor }, words);
  const heightOf = count => barHeight * Math.log1p(count) / Math.log1p(tallest);
  const plot = shape("svg", { width: right + 8, height: base + 22, role: "img" }, text(left, 14, "start", view.name));
  if (!view.loads) {
    plot.append(text(left, 80, "start", "No loads, since some routes do not arrive."));
    return plot;
  }
  for (let count = 1; count <= tallest; count *= 10) {
    const y = base - heightOf(count);
    plot.append(text(left - 6, y + 4, "end", count), shape("path", { d: `M${left} ${y}H${right}`, stroke: "#e6e9ef" }));
  }
  binsOf(view.loads, heaviest).forEach((count, bin) => plot.append(shape("rect", {
    x: left + bin * barWidth, y: base - heightOf(count), width: barWidth - 1, height: heightOf(count),
    fill: styles.even.colour,
  }, shape("title", {}, `${count} links from a load of ${Math.ceil(bin * heaviest / binCount)}`))));
  plot.append(shape("path", { d: `M${left} ${base}H${right}`, stroke: "#525c6b" }),
              text(left, base + 16, "start", 0), text(right, base + 16, "end", `a load of ${heaviest}`));
  return plot;
}

function histograms(views, heaviest) {
  const tallest = Math.max(1, ...views.flatMap(view => binsOf(view.loads ?? [], heaviest)));
  return views.map(view => histogram(view, heaviest, tallest));
}
