// Long lists, and copying and saving them.

// A spreadsheet would run a cell that begins like a formula.
function csvCell(value) {
  const text = /^\s*[=+\-@]/.test(value) ? `'${value}` : String(value);
  return /[",;\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function asCsv(rows) {
  return rows.map(row => row.map(csvCell).join(",") + "\n").join("");
}

function saveText(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

// A page that a web server gives out without TLS has no navigator.clipboard.
function copyText(text) {
  document.addEventListener("copy", event => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  }, { once: true });
  return document.execCommand("copy");
}

function offerExport(id, fileName, textOf) {
  const outcome = element("span", { role: "status" });
  const copy = () => { outcome.textContent = copyText(textOf()) ? "Copied." : "The browser refused to copy."; };
  byId(id).append(element("button", { type: "button", className: "copy", onclick: copy, onblur: () => outcome.replaceChildren() }, "Copy"),
                  element("button", { type: "button", className: "save", onclick: () => saveText(fileName, textOf()) }, "Save"), outcome);
}

// Shows the first of many entries, and more each time `button` is pressed.
function fillInSteps(list, button, entries, render, first) {
  const add = count => {
    const shown = list.childElementCount;
    list.append(...entries.slice(shown, shown + count).map(render));
    button.hidden = list.childElementCount >= entries.length;
    button.textContent = `Show more of the ${entries.length.toLocaleString("en")}`;
  };
  list.replaceChildren();
  button.onclick = () => add(200);
  add(first);
}

const listItem = line => element("li", {}, ...rendered(line));
