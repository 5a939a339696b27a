// The table of tasks: see sapkit.present.explorer for its data. Only one page of rows is ever in the document.

const TASKS_A_PAGE = 25;
const byName = new Intl.Collator("en", { numeric: true }).compare;

const shownAt = (column, row) => column.texts[column.codes[row]];
const alignment = (column) => ({ class: column.exact ? "n whole" : "" });
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// A long name breaks after its separators rather than within a word.
const breakable = (name) => element("span", {}, ...name.split(/(?<=[_/.:])/).flatMap((piece) => [piece, element("wbr")]));

// A number for each of a column's distinct values, to sort by. A blank has NaN.
function sortKeys(column, changes) {
  if (column.exact) return column.exact.map((value) => parseFloat(value.replace("inf", "Infinity")));
  if (column.key === "change") return column.texts.map((text) => changes.indexOf(text));
  const ranks = new Map([...column.texts].sort(byName).map((text, rank) => [text, rank]));
  return column.texts.map((text) => (text ? ranks.get(text) : NaN));
}

// Blanks go last in either direction, and ties keep their order.
function sortedRows(rows, column, direction, changes) {
  const keys = sortKeys(column, changes);
  return [...rows].sort((first, second) => {
    const [a, b] = [keys[column.codes[first]], keys[column.codes[second]]];
    return isNaN(a) - isNaN(b) || direction * ((a > b) - (a < b));
  });
}

function exactFields(columns, row) {
  return columns.map((column) => (column.exact ? csvNumber(column.exact[column.codes[row]]) : csvText(shownAt(column, row))));
}

// Arms keep their order, and seed 2 comes before seed 10.
function inRunOrder(columns, runs) {
  const [arm, seed] = ["arm", "seed"].map((key) => columns.find((column) => column.key === key));
  return [...runs].sort((a, b) => arm.codes[a] - arm.codes[b] || (seed ? byName(shownAt(seed, a), shownAt(seed, b)) : 0));
}

function runsTable(columns, runs, task) {
  if (!runs.length) return element("p", {}, "This task has no runs.");
  const header = columns.map((column) => element("th", { scope: "col", ...alignment(column) }, column.name));
  const body = element("tbody");
  for (const run of inRunOrder(columns, runs)) {
    body.append(element("tr", {}, ...columns.map((column) => element("td", alignment(column), shownAt(column, run)))));
  }
  const caption = element("caption", {}, `${counted(runs.length, "run")} of ${task}`);
  return element("table", {}, caption, element("thead", {}, element("tr", {}, ...header)), body);
}

// Returns the tool and its download buttons.
function explorer(data, { name, stem }) {
  const [task] = data.tasks;
  const everyRow = task.codes.map((_, row) => row);
  const runsOf = task.texts.map(() => []);
  data.task_of_run.forEach((place, run) => runsOf[place].push(run));
  const worded = data.tasks.filter((column) => !column.exact);
  const words = everyRow.map((row) => worded.map((column) => shownAt(column, row)).join(" ").toLowerCase());
  const noun = task.texts.length === everyRow.length ? "task" : "row";
  const opened = new Set();
  let [ordered, matching, start] = [everyRow, everyRow, 0];

  const search = element("input", { type: "search", autocomplete: "off", spellcheck: "false" });
  search.addEventListener("input", filter);
  const filters = data.tasks.filter(({ key }) => key === "change" || key === "comparison").map((column) => {
    const counts = column.texts.map(() => 0);
    for (const code of column.codes) counts[code] += 1;
    const options = column.texts.map((text, code) => [code, `${text} (${counts[code].toLocaleString("en")})`]);
    const [label, select] = menu(column.name, [["", "all"], ...options], filter);
    return { column, label, select };
  });
  const headers = data.tasks.map((column) => {
    const header = element("th", { scope: "col", ...alignment(column) }, button(column.name, () => sort(column, header)));
    return header;
  });
  const body = element("tbody");
  const status = element("span", { role: "status" });
  const [previous, next] = [["Previous", -1], ["Next", 1]].map(([text, step]) => button(text, () => turn(step)));

  function sort(column, header) {
    const descending = header.ariaSort === "ascending";
    for (const other of headers) other.ariaSort = null;
    header.ariaSort = descending ? "descending" : "ascending";
    ordered = sortedRows(everyRow, column, descending ? -1 : 1, data.changes);
    announce(`Sorted by ${column.name}, ${header.ariaSort}.`);
    filter();
  }

  function filter() {
    const wanted = search.value.toLowerCase().split(/\s+/);
    const chosen = filters.filter(({ select }) => select.value).map(({ column, select }) => [column.codes, +select.value]);
    matching = ordered.filter(
      (row) => chosen.every(([codes, code]) => codes[row] === code) && wanted.every((word) => words[row].includes(word)),
    );
    start = 0;
    draw();
  }

  function turn(step) {
    const wanted = start + step * TASKS_A_PAGE;
    if (wanted < 0 || wanted >= matching.length) return;
    start = wanted;
    draw();
  }

  function runsRow(row) {
    const runs = runsTable(data.runs, runsOf[task.codes[row]], shownAt(task, row));
    return element("tr", { class: "runs" }, element("td", { colspan: data.tasks.length }, runs));
  }

  function taskRow(row) {
    const toggle = (control) => {
      if (opened.delete(row)) line.nextSibling.remove();
      else line.after(runsRow(row)), opened.add(row);
      control.ariaExpanded = opened.has(row);
    };
    const state = { "aria-expanded": opened.has(row), "aria-label": shownAt(task, row) || "(no name)" };
    const opener = button(breakable(state["aria-label"]), toggle, state);
    const cells = data.tasks.slice(1).map((column) => {
      const text = shownAt(column, row);
      return element("td", column.key === "change" ? { "data-change": text } : alignment(column), text);
    });
    const line = element("tr", {}, element("th", { scope: "row" }, opener), ...cells);
    return opened.has(row) ? [line, runsRow(row)] : [line];
  }

  function draw() {
    const rows = matching.slice(start, start + TASKS_A_PAGE);
    const [first, last] = [start + 1, start + rows.length].map((number) => number.toLocaleString("en"));
    const range = matching.length > TASKS_A_PAGE ? `${first}–${last} of ` : "";
    body.replaceChildren(...rows.flatMap(taskRow));
    status.textContent = rows.length ? range + counted(matching.length, noun) : "No task matches.";
    // A disabled button would drop the keyboard's focus.
    previous.ariaDisabled = start === 0;
    next.ariaDisabled = start + TASKS_A_PAGE >= matching.length;
    previous.hidden = next.hidden = !range;
  }

  const headings = (columns) => columns.map((column) => csvText(column.name));
  const saveTasks = () => saveCsv(stem, [headings(data.tasks), ...matching.map((row) => exactFields(data.tasks, row))]);
  function saveRuns() {
    const places = [...new Set(matching.map((row) => task.codes[row]))];
    const rows = places.flatMap((place) => runsOf[place].map((run) => [csvText(task.texts[place]), ...exactFields(data.runs, run)]));
    saveCsv(`${stem}-runs`, [headings([task, ...data.runs])].concat(rows));
  }

  draw();
  const finder = element("label", { class: "find" }, element("span", {}, "Find a task"), search);
  const table = element("table", { "aria-label": name }, element("thead", {}, element("tr", {}, ...headers)), body);
  const tool = element(
    "div",
    { class: "tool explorer" },
    element("div", { class: "fields" }, finder, ...filters.map(({ label }) => label)),
    element("div", { class: "pager" }, status, previous, next),
    element("div", { class: "scroll", role: "group", "aria-label": name }, table),
  );
  const downloads = [
    button("CSV", saveTasks, { "aria-label": `CSV of the matching tasks in ${name}` }),
    button("Runs as CSV", saveRuns, { "aria-label": `Runs as CSV, of the matching tasks in ${name}` }),
  ];
  return [tool, downloads];
}
