// What the page's controls are made from. Text enters the page only as text nodes, never as markup.

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function button(text, action, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, text);
  made.addEventListener("click", () => action(made));
  return made;
}

// A labelled menu. `options` are pairs of a value and its text.
function menu(label, options, onChange) {
  const select = element("select", {}, ...options.map(([value, text]) => element("option", { value }, text)));
  select.addEventListener("change", onChange);
  return [element("label", {}, element("span", {}, label), select), select];
}

// Tell a screen reader what has just happened.
function announce(text) {
  document.getElementById("announcement").textContent = text;
}

// The words in a part of the page, without its controls or a formula's source.
function textOf(node) {
  const copy = node.cloneNode(true);
  for (const extra of copy.querySelectorAll("annotation, button")) extra.remove();
  return copy.textContent.replace(/\s+/g, " ").trim();
}

function save(name, address) {
  element("a", { href: address, download: name }).click();
}

function saveBlob(name, blob) {
  const address = URL.createObjectURL(blob);
  save(name, address);
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

// As in sapkit.readers.writing: an apostrophe keeps a spreadsheet from running text as a formula.
function csvText(text) {
  const safe = text.replace(/^(\s*)('*[=+\-@])/, "'$1$2");
  return /[",;|\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

// A number as the page prints it, such as −1,250.5, is written so that a spreadsheet reads a number.
function csvNumber(text) {
  const plain = text.replaceAll("−", "-");
  const isNumber = /^[+-]?(\d{1,3}(,\d{3})+|\d+)(\.\d+)?(e[+-]?\d+)?%?$/.test(plain);
  return isNumber ? plain.replace(/^\+|,/g, "") : csvText(text);
}

// `rows` hold finished fields. Excel reads a file as UTF-8 only if it starts with the byte-order mark.
function saveCsv(name, rows) {
  saveBlob(`${name}.csv`, new Blob(["\ufeff", ...rows.map((row) => `${row.join(",")}\n`)], { type: "text/csv" }));
}
