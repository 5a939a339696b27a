-- Calls to the functions of report.typ. All text is written as Typst strings, in which nothing is markup.

local function quoted(text)
  return '"' .. text:gsub('[\\"]', "\\%0"):gsub("\n", "\\n") .. '"'
end

local function raw(code)
  return pandoc.RawInline("typst", code)
end

-- `#name(arguments, [line], [line], ...)`
local function call(name, arguments, lines)
  local inlines = pandoc.Inlines({ raw("#" .. name .. "(" .. table.concat(arguments, ", ")) })
  for _, line in ipairs(lines) do
    inlines:insert(raw(", ["))
    inlines:extend(line)
    inlines:insert(raw("]"))
  end
  inlines:insert(raw(")"))
  return pandoc.Plain(inlines)
end

-- Such a paragraph must stay one: in a block that is only as wide as itself, the formula would not be centred.
local function displays_formula(paragraph)
  return paragraph.content:find_if(function(inline)
    return inline.t == "Math" and inline.mathtype == "DisplayMath"
  end)
end

-- A short paragraph stays on the page of the table, figure, list or quotation that it leads to.
local function keep_leads(document)
  local blocks, lead = document.blocks, nil
  for index, block in ipairs(blocks) do
    local kind, classes = block.t, block.classes
    if not (kind == "CodeBlock" and classes:includes("source")) then
      local shown = kind == "CodeBlock" or kind == "BulletList" or kind == "Div" and block.attributes.name
      if lead and shown and #blocks[lead].content < 110 then
        blocks[lead] = call("block", { "sticky: true", "above: 1.1em" }, { blocks[lead].content })
      end
      lead = kind == "Para" and not displays_formula(block) and index
    end
  end
  return document
end

local function describe(div)
  if div.classes:includes("figure") then
    div.attributes.alt = pandoc.utils.stringify(div)
    return div
  end
end

local function strings(inlines)
  local result, words = pandoc.Inlines({}), {}
  local function flush()
    if #words > 0 then
      result:insert(raw("#" .. quoted(table.concat(words)) .. ";"))
      words = {}
    end
  end
  for _, inline in ipairs(inlines) do
    local kind = inline.t
    if kind == "Str" or kind == "Space" or kind == "SoftBreak" then
      words[#words + 1] = inline.text or " "
    else
      flush()
      result:insert(inline)
    end
  end
  flush()
  return result
end

local function Div(div)
  local attributes, lines = div.attributes, div.content[1] and div.content[1].content
  if div.classes:includes("figure") then
    local arguments = { div.identifier, attributes.name, attributes.src, attributes.alt }
    return call("drawing", pandoc.List(arguments):map(quoted), lines)
  elseif div.classes:includes("table") then
    local grid = "json(bytes(" .. quoted(div.content[2].text) .. "))"
    return call("data-table", { quoted(div.identifier), quoted(attributes.name), grid }, lines)
  elseif div.classes:includes("callout") then
    div.content[1] = call("callout", { quoted(attributes.tone) }, lines)
    div.content[1].content:insert(raw("["))
    return div.content .. { pandoc.RawBlock("typst", "]") }
  elseif div.classes:includes("web-only") then
    return {}
  elseif div.classes:includes("csl-entry") then
    div.content:insert(pandoc.RawBlock("typst", "#parbreak()")) -- only a paragraph takes the hanging indent
    return div
  elseif div.identifier == "refs" then
    return { pandoc.RawBlock("typst", "#works["), div, pandoc.RawBlock("typst", "]") }
  end
end

local function Span(span)
  if span.classes:includes("anchor") then
    return pandoc.Inlines({ raw("#anchor(" .. quoted(span.identifier) .. ");") }) .. span.content
  end
end

local function Link(link)
  if link.classes:includes("place") then
    return call("to-anchor", { quoted(link.target:sub(2)) }, { link.content }).content .. { raw(";") }
  end
end

local function CodeBlock(code)
  return code.classes:includes("source") and {} or call("raw", { "block: true", quoted(code.text) }, {})
end

-- Pandoc writes a few symbols under names that Typst has dropped.
local function Math(formula)
  if formula.text:match("cap") or formula.text:match("\\o") or formula.text:match("\\bigo") then
    local code = pandoc.write(pandoc.Pandoc(formula), "typst", { wrap_text = "none" }):gsub("%s+$", "")
    return raw((code:gsub("%f[%w]sect%f[%W]", "inter"):gsub("([st])%.circle", "%1.o")))
  end
end

-- The contents follow the first chapter.
local function Pandoc(document)
  local chapters = 0
  for index, block in ipairs(document.blocks) do
    chapters = chapters + (block.t == "Header" and block.level == 1 and 1 or 0)
    if chapters == 2 then
      document.blocks:insert(index, pandoc.RawBlock("typst", "#contents()"))
      break
    end
  end
  for _, key in ipairs({ "title", "subtitle", "mark" }) do
    document.meta[key] = pandoc.Inlines({ raw(quoted(pandoc.utils.stringify(document.meta[key] or ""))) })
  end
  return document
end

return { { Div = describe, Pandoc = keep_leads }, { Inlines = strings, Div = Div }, { Math = Math, Span = Span, Link = Link, CodeBlock = CodeBlock, Pandoc = Pandoc } }
