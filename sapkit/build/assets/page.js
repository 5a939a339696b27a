// Adds the controls to a page that is already whole.

const PNG_SCALE = 3;

function nameOf(figure) {
  return { name: textOf(figure.querySelector(".name")).replace(/\.$/, ""), stem: figure.id.slice("tbl-".length) };
}

// A cell that spans rows or columns, as a DataFrame's index may, is repeated in each.
function csvFields(table) {
  const grid = [...table.rows].map(() => []);
  for (const [top, row] of [...table.rows].entries()) {
    let left = 0;
    for (const cell of row.cells) {
      while (left in grid[top]) left += 1;
      const field = (cell.matches("td.n, .output td") ? csvNumber : csvText)(textOf(cell));
      for (const fields of grid.slice(top, top + cell.rowSpan)) {
        for (let across = 0; across < cell.colSpan; across += 1) fields[left + across] = field;
      }
    }
  }
  return grid;
}

function tableDownload(table, { name, stem }) {
  return button("CSV", () => saveCsv(stem, csvFields(table)), { "aria-label": `CSV of ${name}` });
}

function equipTable(figure) {
  const [names, table] = [nameOf(figure), figure.querySelector("table")];
  const data = JSON.parse(figure.querySelector("script")?.textContent ?? "{}");
  let downloads = [tableDownload(table, names)];
  if (data.name === "explorer") {
    let tool;
    [tool, downloads] = explorer(data, names);
    figure.querySelector(".rest")?.remove();
    figure.querySelector("figcaption").after(tool);
  } else if (data.name === "what-if") {
    figure.querySelector("figcaption").after(whatIf(data, table));
  }
  figure.append(element("div", { class: "actions" }, ...downloads));
}

function savePng(image, stem) {
  const [width, height] = [image.naturalWidth * PNG_SCALE, image.naturalHeight * PNG_SCALE];
  const canvas = element("canvas", { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  canvas.toBlob((blob) => saveBlob(`${stem}.png`, blob));
}

function equipDrawing(figure) {
  const [{ name, stem }, image] = [nameOf(figure), figure.querySelector("img")];
  const fit = (control) => (control.ariaPressed = figure.classList.toggle("fitted"));
  const actions = element(
    "div",
    { class: "actions" },
    button("Fit to screen", fit, { class: "fit", "aria-pressed": false, "aria-label": `Fit to screen: ${name}` }),
    button("SVG", () => save(`${stem}.svg`, image.src), { "aria-label": `SVG of ${name}` }),
    button("PNG", () => savePng(image, stem), { "aria-label": `PNG of ${name}` }),
  );
  if (image.dataset.pdf) actions.append(element("a", { href: image.dataset.pdf, "aria-label": `PDF of ${name}` }, "PDF"));
  figure.querySelector("figcaption").append(actions);
}

function equipSentence(sentence) {
  async function copy(control) {
    try {
      await navigator.clipboard.writeText(textOf(sentence));
      control.textContent = "Copied";
      announce("Copied.");
    } catch {
      // A page that is served without HTTPS may not write to the clipboard.
      getSelection().selectAllChildren(sentence);
      control.textContent = "Selected";
      announce("The sentence is selected, ready to copy.");
    }
    setTimeout(() => ((control.textContent = "Copy"), announce("")), 2000);
  }
  sentence.after(button("Copy", copy, { class: "copier", "aria-label": `Copy: ${textOf(sentence).slice(0, 60)}` }));
}

// The theme follows the system's until the reader picks one. A browser may refuse a local file its storage.
function themeSwitch() {
  const [root, system] = [document.documentElement, matchMedia("(prefers-color-scheme: dark)")];
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const show = () => (control.ariaPressed = isDark());
  const control = button("Dark theme", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    show();
    try {
      localStorage.setItem("sapkit-theme", root.dataset.theme);
    } catch {}
  });
  try {
    root.dataset.theme = localStorage.getItem("sapkit-theme") ?? "";
  } catch {}
  system.addEventListener("change", show);
  show();
  return control;
}

// Mark the reader's place in the contents, and list that chapter's sections.
function followReader(contents) {
  let chapter;
  const entries = [...contents.querySelectorAll(".chapters > li")].map((item) => {
    const link = item.firstElementChild;
    if (item.matches(".chapter")) chapter = link;
    return { item, link, chapter, heading: document.getElementById(link.getAttribute("href").slice(1)) };
  });
  function mark() {
    const atEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 1; // no heading can rise further
    const line = atEnd ? innerHeight : innerHeight / 4;
    const here = entries.findLast(({ heading }) => heading.getBoundingClientRect().top < line) ?? entries[0];
    for (const entry of entries) {
      entry.link.ariaCurrent = entry === here ? "location" : null;
      entry.item.classList.toggle("near", entry.chapter === here.chapter);
    }
    document.querySelector(".whereabouts").textContent = here.chapter.textContent;
  }
  if (!entries.length) return;
  addEventListener("scroll", mark, { passive: true });
  mark();
}

// Only what does scroll needs to be a stop for the keyboard.
function watchScrollers() {
  const observer = new ResizeObserver((changes) => {
    for (const { target } of changes) {
      const scroller = target.closest(".scroll, math");
      if (scroller.scrollWidth > scroller.clientWidth) scroller.setAttribute("tabindex", 0);
      else scroller.removeAttribute("tabindex");
    }
  });
  for (const part of document.querySelectorAll(".scroll, .scroll > *, math[display=block]")) observer.observe(part);
}

document.querySelector(".links").append(themeSwitch());
document.querySelectorAll("figure.table").forEach(equipTable);
document.querySelectorAll("figure.drawing").forEach(equipDrawing);
document.querySelectorAll(".copy").forEach(equipSentence);
for (const output of document.querySelectorAll(".scroll.output")) {
  const download = tableDownload(output.querySelector("table"), { name: "the table above", stem: "table" });
  output.after(element("div", { class: "actions" }, download));
}
watchScrollers();

const contents = document.getElementById("contents");
if (contents) {
  contents.addEventListener("click", ({ target }) => target.closest("a") && contents.togglePopover(false));
  followReader(contents);
}
// The controls have moved the text since the browser found the place in the address.
if (performance.getEntriesByType("navigation")[0]?.type === "navigate") document.querySelector(":target")?.scrollIntoView();
