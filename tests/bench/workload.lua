-- What the profile benchmarks train and time Lua on: calls, tables, strings,
-- closures and the collector. The argument scales the work.
local rounds = tonumber(arg[1])

local function fibonacci(n)
  return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2)
end

local function tree(depth)
  return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) }
end

local function size(node)
  return node[1] and 1 + size(node[1]) + size(node[2]) or 1
end

local function words(count)
  local list, seen, distinct = {}, {}, 0
  for i = 1, count do
    list[i] = string.format("w%x", i * 7919 % 5003)
  end
  table.sort(list, function(a, b) return a > b end)
  for word in table.concat(list, " "):gsub("a", "A"):gmatch("%w+") do
    distinct = distinct + (seen[word] and 0 or 1)
    seen[word] = true
  end
  return distinct
end

local sum = 0
for _ = 1, rounds do
  sum = sum + fibonacci(27) + size(tree(15)) + words(30000)
end
print(sum)
