-- The page's tables, figures, callouts and folded code.

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }

local function escaped(text)
  return (text:gsub('[&<>"]', ENTITIES))
end

local function raw(html)
  return pandoc.RawInline("html", html)
end

local function caption(div, tag)
  local opening = "<" .. tag .. "><b>" .. div.attributes.name .. ".</b> "
  return pandoc.Inlines({ raw(opening) }) .. div.content[1].content[1] .. { raw("</" .. tag .. ">") }
end

local function data_table(div)
  local lines, grid = div.content[1].content, pandoc.json.decode(div.content[2].text, false)
  local inlines = pandoc.Inlines({ raw('<figure class="table" id="' .. div.identifier .. '">') })
  inlines:extend(caption(div, "figcaption"))
  local html = { '<div class="scroll" tabindex="0"><table>' }
  local function flush()
    inlines:insert(raw(table.concat(html)))
    html = {}
  end
  for number, row in ipairs(grid.rows) do
    local tag = number == 1 and "th" or "td"
    html[#html + 1] = (number == 1 and "<thead>" or number == 2 and "<tbody>" or "\n") .. "<tr>"
    for column, cell in ipairs(row) do
      local screen = grid.screen[column]
      local width = number == 1 and string.format(' style="min-width:%.1fem"', screen.least) or ""
      html[#html + 1] = "<" .. tag .. (screen.class ~= "" and ' class="' .. screen.class .. '"' or "") .. width .. ">"
      if type(cell) == "string" then
        html[#html + 1] = escaped(cell)
      else
        flush()
        inlines:extend(lines[math.tointeger(cell) + 1])
      end
    end
  end
  html[#html + 1] = "</table></div>"
  flush()
  if #lines[2] > 0 then
    inlines:extend(pandoc.Inlines({ raw('<p class="note">') }) .. lines[2] .. { raw("</p>") })
  end
  return pandoc.Plain(inlines .. { raw("</figure>") })
end

function Div(div)
  if div.classes:includes("table") then
    return data_table(div)
  elseif div.classes:includes("figure") then
    local opening = raw('<figure id="' .. div.identifier .. '"><div class="scroll" tabindex="0">')
    local image = pandoc.Image(pandoc.utils.stringify(div), div.attributes.src)
    local inlines = pandoc.Inlines({ opening, image, raw("</div>") })
    return pandoc.Plain(inlines .. caption(div, "figcaption") .. { raw("</figure>") })
  elseif div.classes:includes("callout") then
    div.content[1] = pandoc.Div(pandoc.Plain(div.content[1].content[1]), { class = "heading" })
    return pandoc.Div(div.content, { class = "callout " .. div.attributes.tone })
  end
end

function CodeBlock(code)
  if code.classes:includes("source") then
    local html = '<details class="code"><summary>code</summary><pre><code>' .. code.text .. "</code></pre></details>"
    return pandoc.RawBlock("html", html)
  end
end

function Table(grid)
  return pandoc.Div(grid, { class = "scroll" })
end

local contents = pandoc.List()

function Header(header)
  local number, notebook = header.attributes.number, header.attributes.notebook
  header.attributes = {}
  if number then
    header.content = pandoc.Inlines({ pandoc.Span(number, { class = "number" }), pandoc.Space() }) .. header.content
  end
  if header.level == 1 then
    contents:insert(pandoc.Plain(pandoc.Link(header.content, "#" .. header.identifier)))
  end
  local link = notebook and '<a class="notebook" href="' .. escaped(notebook) .. '">executed notebook</a>'
  return link and { header, pandoc.RawBlock("html", link) } or header
end

function Meta(meta)
  meta.contents = pandoc.Blocks(pandoc.BulletList(contents))
  return meta
end

-- A plan's source or bibliography may hold any address, and only these kinds are safe to follow.
function Link(link)
  local scheme = link.target:lower():match("^([^/?#]*):")
  if scheme and scheme ~= "http" and scheme ~= "https" and scheme ~= "mailto" then
    return link.content
  end
end
