-- What both formats share: numbers for chapters, tables and figures, references to them, and what may be linked.
-- It runs before citeproc, which would take `@tbl-name` for a work.

local chapter, link -- the notebook that is being read
local targets = {} -- from a label to the words that name it
local anchors = {} -- the claims, findings and sources that have a place
local counts = { Chapter = 0, Section = 0, Table = 0, Figure = 0 }
local known = {} -- the keys of the cited works that the bibliography has
local brief

local function fail(message)
  error("sapkit: the chapter " .. chapter .. " " .. message)
end

local function count(kind)
  counts[kind] = counts[kind] + 1
  return tostring(counts[kind])
end

local function register(label, words)
  if targets[label] then
    fail("uses the label " .. label .. " a second time. Give each its own.")
  end
  targets[label] = words
end

local function enter(div)
  if div.classes:includes("chapter") then
    chapter, link = div.attributes.name, div.attributes.link
    return true
  end
end

local numbering = { traverse = "topdown" }

function numbering.Header(header)
  local words = pandoc.utils.stringify(header)
  if header.level == 1 then
    header.attributes.notebook = link
    counts.Section = 0
  end
  if brief or header.level > 2 or header.classes:includes("unnumbered") then
    header.classes:insert("unnumbered")
  elseif header.level == 1 then
    header.attributes.number = count("Chapter")
    words = "Chapter\u{a0}" .. header.attributes.number
  else
    header.attributes.number = counts.Chapter .. "." .. count("Section")
    words = "Section\u{a0}" .. header.attributes.number
  end
  register(header.identifier, words)
  return header
end

function numbering.Div(div)
  local kind = div.classes:includes("table") and "Table" or div.classes:includes("figure") and "Figure"
  if not enter(div) and kind then
    div.attributes.name = kind .. "\u{a0}" .. count(kind)
    register(div.identifier, div.attributes.name)
    return div
  end
end

function numbering.Span(span)
  if span.classes:includes("anchor") then
    if anchors[span.identifier] then
      return pandoc.Span(span.content)
    end
    anchors[span.identifier] = true
  end
end

-- HTML from a user's cell, such as a DataFrame, is read as a document: its scripts and styles are left behind.
function numbering.CodeBlock(code)
  if code.classes:includes("html-output") then
    return pandoc.read(code.text, "html-native_divs-native_spans").blocks, false
  end
end

local function reference(label, starts_sentence)
  if targets[label] then
    return pandoc.Link(targets[label], "#" .. label)
  elseif not brief then
    fail("refers to @" .. label .. ", and no chapter of this report has that label.")
  end
  local kind, name = label:match("^(%a+)%-(.*)")
  local parts = { sec = " chapter on " .. name:gsub("-", " "), tbl = " table", fig = " figure" }
  return pandoc.Str((starts_sentence and "The" or "the") .. " full report’s" .. parts[kind])
end

local function resolve(cite, starts_sentence)
  local inlines, works = pandoc.Inlines({}), pandoc.List()
  for _, citation in ipairs(cite.citations) do
    if citation.id:match("^tbl%-") or citation.id:match("^fig%-") or citation.id:match("^sec%-") then
      inlines:extend(#inlines > 0 and pandoc.Inlines(", ") or {})
      inlines:extend(#citation.prefix > 0 and citation.prefix .. { pandoc.Space() } or {})
      inlines:insert(reference(citation.id, starts_sentence and #inlines == 0))
      inlines:extend(citation.suffix)
    elseif known[citation.id] then
      works:insert(citation)
    elseif citation.mode == "AuthorInText" and not citation.id:match("%d%d%d%d%a?$") then
      return cite.content -- a name such as @openai/evals, which Jupyter shows as it is
    else
      fail(
        "cites @" .. citation.id .. ", which is in no bibliography. Correct the key, add the work to a .bib file "
          .. "beside the chapter, or write \\@ for the sign itself."
      )
    end
  end
  if #works > 0 then
    inlines:extend(#inlines > 0 and { pandoc.Space() } or {})
    inlines:insert(pandoc.Cite({}, works))
  end
  return inlines
end

local references = {}

function references.Inlines(inlines)
  local changed
  for index = #inlines, 1, -1 do
    if inlines[index].t == "Cite" then
      local starts = index == 1 or index > 2 and pandoc.utils.stringify(inlines[index - 2]):match("[.?!]$")
      inlines[index], changed = pandoc.Span(resolve(inlines[index], starts)), true
    end
  end
  return changed and inlines
end

-- A link to a part that this report lacks, as a brief one lacks most, is left as its text.
function references.Link(link)
  local label = link.target:match("^#(.*)")
  local kind = label and label:match("^(%a+)%-")
  local ours = link.classes:includes("place") or kind == "tbl" or kind == "fig" or kind == "sec"
  if ours and not (targets[label] or anchors[label]) then
    return link.content
  end
end

function references.Image(image)
  if not image.src:match("^figures[/\\][^/\\]+$") then
    fail("links to the image " .. image.src:sub(1, 80) .. ". Show it as a cell's output instead.")
  end
end

function Pandoc(document)
  brief = document.meta.brief
  for _, work in ipairs(pandoc.utils.references(document)) do
    known[work.id] = true
  end
  local blocks = pandoc.Blocks({})
  for _, block in ipairs(document.blocks:walk(numbering)) do
    if not (block.t == "Div" and enter(block)) then
      blocks:extend(pandoc.Blocks({ block }):walk(references))
    end
  end
  document.blocks = blocks
  return document
end
