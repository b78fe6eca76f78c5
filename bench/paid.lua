-- Each buyer purchases, saves an address, and is confirmed. Its answers are the orders that came back confirmed.
-- Arguments: a file of "buyer token" lines, and the three requests, with tabs for line breaks and %s for what varies.
local common = require('common')
local buyers, tokens, at = {}, {}, 0
local purchase, details, confirm
local follow_ups, first, last = {}, 1, 0
local thread
paid = 0

function setup(only)
  thread = only
end

function init(args)
  purchase, details, confirm = args[2]:gsub('\t', '\r\n'), args[3]:gsub('\t', '\r\n'), args[4]:gsub('\t', '\r\n')
  for line in io.lines(args[1]) do
    local buyer, token = line:match('(%S+) (%S+)')
    buyers[#buyers + 1], tokens[buyer] = buyer, token
    common.check_hashing(#buyers)
  end
  local trials = {}
  for i = 1, 10000 do
    local id, token = '0123456789' .. buyers[i], tokens[buyers[i]]
    trials[i] = { purchase:format(token, buyers[i]), details:format(id, token, id), confirm:format(id, id) }
    common.check_hashing(#buyers + i)
  end
end

function request()
  if first <= last then
    local next_request = follow_ups[first]
    follow_ups[first], first = nil, first + 1
    return next_request
  end
  at = at + 1
  return purchase:format(tokens[buyers[at]], buyers[at])
end

function response(status, _, body)
  if status >= 300 then return end
  if body:find('"status":"confirmed"', 1, true) then
    paid = paid + 1
    return
  end
  local id = body:match('"id":"(%w+)"')
  last = last + 1
  if status == 201 then
    follow_ups[last] = details:format(id, tokens[body:match('"buyerId":"(%w+)"')], id)
  else
    follow_ups[last] = confirm:format(id, id)
  end
end

function done(summary, latency)
  common.report(summary, latency, thread:get('paid'))
end
