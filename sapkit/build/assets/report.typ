// The printed report. This is a pandoc template, and typst.lua writes the calls to its functions.

#let title = $title$
#let subtitle = $subtitle$
#let mark = $mark$

#let ink = rgb("#1c2128")
#let grey = rgb("#5d646e")
#let rule = rgb("#d5d9df")
#let tones = (good: rgb("#009e73"), bad: rgb("#d55e00"), caution: rgb("#e69f00"), neutral: rgb("#0072b2"))
#let text-width = 6.5in
#let horizontalrule = line(length: 100%, stroke: 0.5pt + rule)

// Let a long name break after its separators, or else every few characters, and add nothing to its text.
#let pieces = regex("[^_./:-]{1,8}[_./:-]{0,3}|.")
#let breakable(length, body) = {
  show regex("[^\s\p{Han}\p{Hiragana}\p{Katakana}]{" + str(length) + ",}"): word => {
    word.text.matches(pieces).map(piece => piece.text).join(box())
  }
  body
}

#let shortened(words, length) = {
  let letters = words.clusters()
  if letters.len() > length { letters.slice(0, length - 1).join() + "…" } else { words }
}

#set document(title: title, date: none)
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10.5pt, fill: ink, lang: "en", region: "gb")
#set par(justify: true, leading: 0.58em, spacing: 0.95em)
#set smartquote(enabled: false)
#set list(indent: 0.4em, spacing: 0.75em)
#set enum(indent: 0.4em, spacing: 0.75em)
#set page(
  paper: "a4",
  margin: (x: (210mm - text-width) / 2, top: 24mm, bottom: 23mm),
  header: context {
    set text(size: 8.5pt, fill: grey)
    if here().page() > 1 {
      let started = query(heading.where(level: 1)).filter(it => it.location().page() <= here().page())
      let chapter = started.filter(it => it.location().page() < here().page() or it.location().position().y < 35mm)
      let summary-over = query(<summary-end>).any(it => it.location().page() < here().page())
      if summary-over and chapter.len() == 1 { chapter = started.slice(0, calc.min(2, started.len())) } // under the contents
      grid(columns: (1fr, auto), gutter: 2em, emph(shortened(title, 85)), chapter.last().body)
    }
  },
  footer: context {
    set text(size: 8.5pt, fill: grey)
    let notice = if mark == "" { subtitle } else { text(fill: tones.bad.darken(15%), weight: "bold", mark) }
    [#notice #h(1fr) #counter(page).display("1 of 1", both: true)]
  },
  background: if mark != "" {
    place(top, block(width: 100%, inset: 7pt, fill: tones.caution.lighten(75%), align(center, strong(mark))))
  },
)

#set heading(numbering: (..numbers) => text(fill: grey, numbering("1.1", ..numbers)) + h(0.4em))
#show heading: set par(justify: false)
#show heading: set text(hyphenate: false)
#show heading.where(level: 1): set text(size: 15pt)
#show heading.where(level: 1): set block(above: 1.9em, below: 0.85em)
#show heading.where(level: 2): set text(size: 11.5pt)
#show heading.where(level: 2): set block(above: 1.5em, below: 0.75em)
#show heading.where(level: 3): set text(size: 10.5pt, style: "italic")
#show emph: set text(hyphenate: false) // names are in italics, and a hyphen would change them
#show link: set text(fill: rgb("#00609a"))
#show math.equation: set text(font: "New Computer Modern Math")
#show raw: set text(font: ("DejaVu Sans Mono", "DejaVu Sans"))
#show raw.where(block: true): set par(justify: false)
#show raw.where(block: true): set block(width: 100%, inset: 7pt, fill: rgb("#f5f6f8"))
#show figure: set block(breakable: true)
#set figure(numbering: none)
#set table(stroke: (x: none, y: 0.3pt + rule))
#show table: set par(justify: false, leading: 0.45em)

// The summary has the first page to itself. Its end is marked apart from the break,
// which would carry its own position to the next page, so that the layout and the page numbers would never settle.
#let contents() = {
  [#block(spacing: 0pt, metadata(none))<summary-end>]
  context if locate(<summary-end>).page() == 1 { pagebreak() }
  block(above: 2.2em, breakable: false, {
    block(below: 0.9em, text(size: 11.5pt, weight: "bold")[Contents])
    show outline.entry: it => block(above: 0.6em, link(it.element.location(), text(fill: ink, it.indented(it.prefix(), it.inner()))))
    set outline.entry(fill: repeat(text(fill: grey)[.], gap: 0.3em))
    outline(title: none, depth: 1)
  })
}

#let works(body) = {
  set text(size: 9.5pt)
  set par(justify: false, hanging-indent: 1.5em)
  body
}

#let callout(tone, title, body) = context block(
  width: 100%,
  above: 1.2em,
  below: 1.2em,
  inset: (x: 11pt, y: 10pt),
  breakable: measure(body, width: 6.1in).height > 3.5in,
  fill: tones.at(tone).lighten(92%),
  stroke: (left: 3pt + tones.at(tone)),
  {
    set par(justify: false)
    block(sticky: true, below: 0.8em, text(size: 12pt, weight: "bold", title))
    body
  },
)

// An anchor in a table's first column is repeated with it, so a link goes to the first.
#let anchor(id) = [#metadata(none)#label(id)]
#let to-anchor(id, body) = context {
  let found = query(label(id))
  if found.len() > 0 { link(found.first().location(), body) } else { body }
}

#let captioned(name, caption) = text(size: 9.5pt)[#strong(name + ".") #caption]

#let drawing(id, name, source, alt, caption) = block(above: 1.4em, below: 1.5em, breakable: false, context {
  // A figure that is taller than the page is shrunk to fit it.
  let height = measure(image(source, width: text-width)).height
  let width = text-width * calc.min(1, 218mm / height)
  [#metadata(none)#label(id)]
  block(width: 100%, below: 0.8em, align(center, image(source, width: width, alt: alt)))
  captioned(name, caption)
})

// `lines` are the caption, the note and the Markdown cells, for which the grid holds an index. See tables.py.
#let data-table(id, name, grid, ..lines) = {
  let lines = lines.pos()
  let cells(row, columns) = columns.map(column => {
    let cell = row.at(column)
    let body = if type(cell) == int { lines.at(cell) } else { cell }
    if column in grid.tight { breakable(11, body) } else { body }
  })
  for (number, (columns, widths, gutter)) in grid.parts.enumerate() {
    block(above: 1.4em, below: 1.5em, breakable: grid.split, {
      let caption = if number == 0 { [#metadata(none)#label(id)#captioned(name, lines.at(0))] } else {
        captioned(name + ", continued", [Further columns.])
      }
      block(sticky: true, below: 0.7em, caption)
      set text(size: grid.size * 1pt, hyphenate: false)
      set table.cell(breakable: grid.split_rows)
      let half = gutter / 2 * 1em
      let insets = range(columns.len()).map(x => (
        left: if x > 0 { half } else { 0em },
        right: if x < columns.len() - 1 { half } else { 0em },
        y: 0.45em,
      ))
      let header = cells(grid.rows.first(), columns).map(cell => align(bottom, strong(cell)))
      table(
        columns: widths.zip(insets).map(((width, inset)) => (width + (inset.left + inset.right).em) * 1fr),
        inset: insets,
        align: columns.map(column => if grid.numeric.at(column) { right } else { left }),
        table.header(table.hline(stroke: 0.8pt + ink), ..header, table.hline(stroke: 0.5pt + ink)),
        ..grid.rows.slice(1).map(row => cells(row, columns)).flatten(),
        table.hline(stroke: 0.8pt + ink),
      )
      if number == grid.parts.len() - 1 and lines.at(1) != [] {
        block(above: 0.7em, text(size: 8.5pt, fill: grey, lines.at(1)))
      }
    })
  }
}

#show: breakable.with(28)

#block(below: 0pt, {
  set par(justify: false, leading: 0.45em)
  text(size: 9pt, fill: grey, tracking: 0.06em, upper(subtitle))
  block(above: 1em, below: 1.1em, text(size: 20pt, weight: "bold", title))
  line(length: 100%, stroke: 0.8pt + ink)
})
#v(1.4em, weak: true)

$body$
