// The verdict under another unit or margin. It shows a row of the table (see sapkit.present.what_if) and computes nothing.

function whatIf(data, table) {
  const [header, ...rows] = [...table.rows].map((row) => [...row.cells].map(textOf));
  const planned = rows[data.registered];
  const answer = element("div", { role: "status" });
  const menus = header.slice(0, data.choices).map((name, column) => {
    const values = [...new Set(rows.map((row) => row[column]))];
    const options = values.map((value) => [value, (value || "none") + (value === planned[column] ? " (the plan’s)" : "")]);
    const [label, select] = menu(name, options, show);
    select.value = planned[column];
    return { label, select };
  });

  function show() {
    const row = rows.find((other) => menus.every(({ select }, column) => select.value === other[column]));
    const [verdict, why] = row ? [row[data.choices], row.at(-1)] : ["Not computed", "The build did not try these together."];
    const standing = row === planned ? "The plan’s choice" : "Not registered: this is not the study’s verdict";
    answer.className = `callout ${row === planned ? "neutral" : "caution"}`;
    answer.replaceChildren(
      element("div", { class: "standing" }, standing),
      element("div", { class: "heading" }, verdict),
      element("p", {}, why),
    );
  }

  show();
  return element("div", { class: "tool what-if" }, element("div", { class: "fields" }, ...menus.map(({ label }) => label)), answer);
}
