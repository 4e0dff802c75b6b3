-- Asks mailtailor for the recipient's verdict on each message. See docs/rspamd.md.

local http = require "rspamd_http"
local logger = require "rspamd_logger"
local lua_util = require "lua_util"
local ucl = require "ucl"

local N = "mailtailor"
local NO_USER = " " -- a name that nobody can have, so it gets the base model
local BASE_MODEL_WEIGHT = 0.5 -- it has seen none of the recipient's mail

local SYMBOLS = {
  MAILTAILOR_SPAM = { score = 6, description = "mailtailor: spam" },
  MAILTAILOR_UNSURE = { score = 0, description = "mailtailor: unsure" },
  MAILTAILOR_HAM = { score = -2, description = "mailtailor: ham" },
  MAILTAILOR_FAIL = { score = 0, description = "mailtailor gave no verdict" },
}

local settings = rspamd_config:get_all_opt(N)
if not (settings and settings.key) then
  logger.errx(rspamd_config, "mailtailor is off: its configuration has no key")
  lua_util.disable_module(N, "config")
  return
end

-- Only the envelope counts: the To header is the sender's to choose.
local function recipient(task)
  local recipients = task:get_recipients("smtp") or {}
  local name = #recipients == 1 and recipients[1].addr or ""
  return (name == "" or name:find("[/%c]")) and NO_USER or name
end

local function classify_url(name)
  local segment = name:gsub("[^%w@.+_-]", function(byte)
    return string.format("%%%02X", byte:byte())
  end)
  return string.format("%s/v1/users/%s/classify", settings.url:gsub("/+$", ""), segment)
end

local function parsed(body)
  local parser = ucl.parser()
  local answer = parser:parse_string(tostring(body)) and parser:get_object()
  return type(answer) == "table" and answer or {}
end

local function fail(task, reason)
  logger.warnx(task, "no verdict from mailtailor: %s", reason)
  task:insert_result("MAILTAILOR_FAIL", 1)
end

local function record(task, status, answer)
  local item = status == 200 and answer.items and answer.items[1]
  if not item then
    return fail(task, answer.detail or ("HTTP status " .. status))
  end
  local weight = item.model == "personal" and 1 or BASE_MODEL_WEIGHT
  local options = { string.format("%.3f", item.score), item.model }
  task:insert_result("MAILTAILOR_" .. item.verdict:upper(), weight, options)
end

local function check(task)
  local sent = http.request({
    task = task,
    url = classify_url(recipient(task)),
    headers = { Authorization = "Bearer " .. settings.key },
    mime_type = "message/rfc822",
    body = task:get_content(),
    timeout = settings.timeout,
    callback = function(err, status, body)
      if err then
        return fail(task, err)
      end
      record(task, status, parsed(body))
    end,
  })
  if not sent then
    fail(task, "the request could not be made")
  end
end

local parent = rspamd_config:register_symbol({
  name = "MAILTAILOR_CHECK",
  type = "callback",
  group = N,
  callback = check,
})
for name, symbol in pairs(SYMBOLS) do
  rspamd_config:register_symbol({
    name = name,
    type = "virtual",
    parent = parent,
    group = N,
    score = symbol.score,
    description = symbol.description,
  })
end
