-- Asks mailtailor for the recipients' verdict on incoming mail, and shows it what its users send.
-- See docs/rspamd.md.

local http = require "rspamd_http"
local logger = require "rspamd_logger"
local lua_mime = require "lua_mime"
local lua_util = require "lua_util"
local ucl = require "ucl"

local N = "mailtailor"
local NO_USER = " " -- a name that nobody can have, so it gets the base model
local BASE_MODEL_WEIGHT = 0.5 -- it has seen none of the recipient's mail
local TRACE_HEADER = "X-Spam-Mailtailor"

local SYMBOLS = {
  MAILTAILOR_SPAM = { score = 6, description = "mailtailor: spam" },
  MAILTAILOR_UNSURE = { score = 0, description = "mailtailor: unsure" },
  MAILTAILOR_HAM = { score = -2, description = "mailtailor: ham" },
  MAILTAILOR_WATCH_ONLY = { score = 0, description = "mailtailor only recorded its verdict" },
  MAILTAILOR_FAIL = { score = 0, description = "mailtailor gave no verdict" },
}
local DMARC_RESULTS = {
  DMARC_POLICY_ALLOW = "pass",
  DMARC_POLICY_REJECT = "fail",
  DMARC_POLICY_QUARANTINE = "fail",
  DMARC_POLICY_SOFTFAIL = "fail", -- under a policy of "none"
}

local settings = rspamd_config:get_all_opt(N)
if not (settings and settings.key) then
  logger.errx(rspamd_config, "mailtailor is off: its configuration has no key")
  lua_util.disable_module(N, "config")
  return
end

local may_deliver = true -- until the key turns out to be of scope classify

-- Requests

local function escaped(text)
  return (text:gsub("[^%w@._-]", function(byte)
    return string.format("%%%02X", byte:byte())
  end))
end

local function is_possible(name)
  return name ~= "" and not name:find("[/%c]")
end

local function parsed(body)
  local parser = ucl.parser()
  local answer = parser:parse_string(tostring(body)) and parser:get_object()
  return type(answer) == "table" and answer or {}
end

-- Posts the message. `done` gets the answer, or else nil, the cause and any HTTP status.
local function post(task, route, done)
  local sent = http.request({
    task = task,
    url = settings.url:gsub("/+$", "") .. "/v1/" .. route,
    headers = { Authorization = "Bearer " .. settings.key },
    mime_type = "message/rfc822",
    body = task:get_content(),
    timeout = settings.timeout,
    callback = function(err, status, body)
      if err then
        return done(nil, err)
      end
      local answer = parsed(body)
      done(status == 200 and answer or nil, answer.detail or ("HTTP status " .. status), status)
    end,
  })
  if not sent then
    done(nil, "the request could not be made")
  end
end

-- Incoming mail

-- Only the envelope counts: the To header is the sender's to choose.
local function recipients(task)
  local names = {}
  for index, recipient in ipairs(task:get_recipients("smtp") or {}) do
    names[index] = escaped(is_possible(recipient.addr or "") and recipient.addr or NO_USER)
  end
  return #names > 0 and names or { escaped(NO_USER) }
end

local function dmarc_result(task)
  for symbol, result in pairs(DMARC_RESULTS) do
    if task:has_symbol(symbol) then
      return result
    end
  end
  return "none"
end

local function apply(task, item, cause)
  if not item then
    logger.warnx(task, "no verdict from mailtailor: %s", cause)
    return task:insert_result("MAILTAILOR_FAIL", 1)
  end
  local watched = type(item.watched_verdict) == "string" and item.watched_verdict -- null is true
  local symbol = "MAILTAILOR_" .. (watched and "WATCH_ONLY" or item.verdict:upper())
  local weight = item.model == "base" and item.reason == "model" and BASE_MODEL_WEIGHT or 1
  task:insert_result(symbol, weight, { string.format("%.3f", item.score), item.model })

  local trace = string.format(
    "id=%s; verdict=%s; reason=%s%s",
    item.id, watched or item.verdict, item.reason, watched and "; watch-only" or ""
  )
  logger.infox(task, "mailtailor: %s", trace)
  lua_mime.modify_headers(task, {
    remove = { [TRACE_HEADER] = 0 }, -- all that the message came with
    add = { [TRACE_HEADER] = { value = trace, order = 1 } },
  })
end

local function classify(task)
  local names = recipients(task)
  local name = #names == 1 and names[1] or escaped(NO_USER)
  local route = string.format("users/%s/classify?dmarc=%s", name, dmarc_result(task))
  post(task, route, function(answer, cause)
    apply(task, answer and answer.items and answer.items[1], cause)
  end)
end

-- Rspamd has one score for all recipients, so it takes the mildest of their verdicts.
local function deliver(task)
  local route = string.format(
    "deliveries?shared=true&dmarc=%s&recipient=%s",
    dmarc_result(task), table.concat(recipients(task), "&recipient=")
  )
  post(task, route, function(answer, cause, status)
    if status == 403 then
      logger.warnx(task, "mailtailor keeps no deliveries: %s", cause)
      may_deliver = false
      return classify(task)
    end
    apply(task, answer and answer.mildest, cause)
  end)
end

local function check(task)
  if task:get_user() then
    return
  elseif may_deliver then
    deliver(task)
  else
    classify(task)
  end
end

-- Outgoing mail

-- After Rspamd's own verdict, so that the spam of a stolen account is not learnt as ham.
local function report_sent(task)
  local login = task:get_user()
  if not (login and is_possible(login) and task:get_metric_action() == "no action") then
    return
  end
  post(task, string.format("users/%s/mailbox?folder=Sent", escaped(login)), function(answer, cause)
    if not answer then
      logger.warnx(task, "mailtailor did not take sent mail: %s", cause)
    end
  end)
end

-- Registration

local parent = rspamd_config:register_symbol({
  name = "MAILTAILOR_CHECK",
  type = "callback",
  group = N,
  callback = check,
})
rspamd_config:register_dependency("MAILTAILOR_CHECK", "DMARC_CHECK")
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

if settings.report_sent ~= false then
  rspamd_config:register_symbol({
    name = "MAILTAILOR_SENT",
    type = "idempotent",
    group = N,
    callback = report_sent,
  })
end
