-- The page's tables, figures, callouts and links. page.py finishes the page: it reads the outline, which is the first
-- line of the output, and fills the places that comments mark.

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }

local outline = pandoc.List()

local function escaped(text)
  return (text:gsub('[&<>"]', ENTITIES))
end

local function raw(html)
  return pandoc.RawInline("html", html)
end

local function list(kind, identifier, number, words)
  outline:insert({ kind = kind, id = identifier, number = number or "", text = pandoc.utils.stringify(words) })
end

local function caption(div, kind)
  local name, words = div.attributes.name, div.content[1].content[1]
  list(kind, div.identifier, name:match("%d+"), words)
  local opening = '<figcaption><a class="name" href="#' .. div.identifier .. '"><b>' .. name .. ".</b></a> "
  return pandoc.Inlines({ raw(opening) }) .. words .. { raw("</figcaption>") }
end

-- The keyboard can scroll what is wider than the screen.
local function scroller(name, class)
  return '<div class="scroll ' .. class .. '" tabindex="0" role="group" aria-label="' .. name .. '">'
end

local function unlinkable(span)
  return span.classes:includes("anchor") and span.content or nil
end

local function unmarked(link)
  return link.classes:includes("self") and {} or nil
end

-- The given columns of a table. A printed part takes the widths of the PDF (see tables.py), so none is cut off.
local function grid_of(div, grid, columns, part, is_copy)
  local lines, inlines = div.content[1].content, pandoc.Inlines({})
  local html = { string.format('<table aria-label="%s" style="--size:%gpt">', div.attributes.name, grid.size) }
  local function flush()
    inlines:insert(raw(table.concat(html)))
    html = {}
  end
  if part then
    local total = 0
    for _, width in ipairs(part.widths) do
      total = total + width + part.gutter
    end
    for _, width in ipairs(part.widths) do
      html[#html + 1] = string.format('<col style="--width:%.2f%%">', 100 * (width + part.gutter) / total)
    end
  end
  for number, row in ipairs(grid.rows) do
    html[#html + 1] = (number == 1 and "<thead>" or number == 2 and "<tbody>" or "\n") .. "<tr>"
    for _, column in ipairs(columns) do
      local cell, screen = row[column + 1], grid.screen[column + 1]
      local tag = cell == "" and "td" or number == 1 and 'th scope="col"' or column == 0 and 'th scope="row"' or "td"
      local width = number == 1 and string.format(' style="--least:%.1fem"', screen.least) or ""
      html[#html + 1] = "<" .. tag .. (screen.class ~= "" and ' class="' .. screen.class .. '"' or "") .. width .. ">"
      if type(cell) == "string" then
        html[#html + 1] = escaped(cell)
      else
        flush()
        local line = lines[math.tointeger(cell) + 1]
        inlines:extend(is_copy and line:walk({ Span = unlinkable, Link = unmarked }) or line)
      end
    end
  end
  html[#html + 1] = "</table>"
  flush()
  return inlines
end

local function data_table(div)
  local grid, note = pandoc.json.decode(div.content[2].text, false), div.content[1].content[2]
  local cut, every = #grid.parts > 1, {}
  for column = 1, #grid.screen do
    every[column] = column - 1
  end
  local inlines = pandoc.Inlines({ raw('<figure class="table" id="' .. div.identifier .. '">') })
  inlines:extend(caption(div, "table"))
  inlines:insert(raw(scroller(div.attributes.name, cut and "screen-only" or "")))
  inlines:extend(grid_of(div, grid, every, not cut and grid.parts[1]))
  inlines:insert(raw("</div>"))
  for _, part in ipairs(cut and grid.parts or {}) do
    inlines:extend({ raw('<div class="print-only">') } .. grid_of(div, grid, part.columns, part, true))
    inlines:insert(raw("</div>"))
  end
  if #note > 0 then
    inlines:extend(pandoc.Inlines({ raw('<p class="note">') }) .. note .. { raw("</p>") })
  end
  inlines:insert(raw("<!--after " .. div.identifier .. "--></figure>"))
  return pandoc.Plain(inlines)
end

local function drawing(div)
  local opening = '<figure class="drawing" id="' .. div.identifier .. '">' .. scroller(div.attributes.name, "")
  local image = pandoc.Image(pandoc.utils.stringify(div), div.attributes.src)
  local inlines = pandoc.Inlines({ raw(opening), image, raw("</div>") })
  return pandoc.Plain(inlines .. caption(div, "figure") .. { raw("</figure>") })
end

function Div(div)
  if div.classes:includes("table") then
    return data_table(div)
  elseif div.classes:includes("figure") then
    return drawing(div)
  elseif div.classes:includes("callout") then
    div.content[1] = pandoc.Div(pandoc.Plain(div.content[1].content[1]), { class = "heading" })
    return pandoc.Div(div.content, { class = "callout " .. div.attributes.tone })
  elseif div.classes:includes("notebook-only") then
    div.content:insert(1, pandoc.RawBlock("html", "<!--unreported-->"))
    return div.content .. { pandoc.RawBlock("html", "<!--/unreported-->") }
  end
end

function Span(span)
  if span.classes:includes("anchor") then
    local kind = span.identifier:match("^%a+")
    list(kind, span.identifier, nil, span)
    local mark = { class = "self", ["aria-label"] = "Link to this " .. kind }
    return { span, pandoc.Link({}, "#" .. span.identifier, "", mark) }
  end
end

-- Lines of a cited file, each with its number and its own address.
local function listing(code)
  local lines, number = pandoc.List(), tonumber(code.attributes.first)
  for line in (code.text .. "\n"):gmatch("(.-)\n") do
    local id = escaped(code.attributes.place) .. "-L" .. number
    local mark = string.format('<a href="#%s" data-line="%d" aria-label="Line %d"></a>', id, number, number)
    lines:insert('<span class="line" id="' .. id .. '">' .. mark .. escaped(line) .. "\n</span>")
    number = number + 1
  end
  return '<pre class="listing"><code>' .. table.concat(lines) .. "</code></pre>"
end

-- An output that only the notebook's page shows. It is read as a document, which leaves scripts and styles behind.
local function unreported(html)
  local function Image(image)
    return not image.src:match("^data:") and image.caption or nil
  end
  local blocks = pandoc.read(html, "html-native_divs-native_spans").blocks
  blocks = blocks:walk({ Image = Image, Link = Link, Table = Table })
  blocks:insert(1, pandoc.RawBlock("html", '<!--unreported--><div class="unreported">'))
  return blocks .. { pandoc.RawBlock("html", "</div><!--/unreported-->") }
end

function CodeBlock(code)
  if code.classes:includes("unreported") then
    return unreported(code.text)
  elseif code.classes:includes("source") then
    local mark = string.format("<!--cell %s %s-->", code.attributes.count, code.attributes.use)
    return pandoc.RawBlock("html", mark .. code.text .. "<!--/cell-->")
  elseif code.attributes.first then
    return pandoc.RawBlock("html", listing(code))
  end
end

function Table(grid)
  return { pandoc.RawBlock("html", scroller("Table", "output")), grid, pandoc.RawBlock("html", "</div>") }
end

local current_notebook

function Header(header)
  local number, notebook = header.attributes.number, header.attributes.notebook
  header.attributes = {}
  if header.level <= 2 then
    list(header.level == 1 and "chapter" or "section", header.identifier, number, header)
  end
  if number then
    local mark = pandoc.Link(number, "#" .. header.identifier, "", { class = "number" })
    header.content = pandoc.Inlines({ mark, pandoc.Space() }) .. header.content
  end
  if notebook and notebook ~= current_notebook then
    current_notebook = notebook
    local start = pandoc.RawBlock("html", "<!--chapter " .. notebook .. "-->")
    return { start, header, pandoc.RawBlock("html", "<!--notebook-->") }
  end
  return header
end

-- A plan's source or bibliography may hold any address, and only these kinds are safe to follow.
function Link(link)
  local scheme = link.target:lower():match("^([^/?#]*):")
  if scheme and scheme ~= "http" and scheme ~= "https" and scheme ~= "mailto" then
    return link.content
  end
end

function Pandoc(document)
  document.blocks:insert(1, pandoc.RawBlock("html", pandoc.json.encode(outline)))
  return document
end
