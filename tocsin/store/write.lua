-- Applies a batch so that each post counts once, however often it arrives. writer.py builds the arguments.
-- A script is not rolled back when it fails, so every check comes before the first write.
local meta_key, weeks_key = KEYS[1], KEYS[2]
local meta, model, digest, weeks, placed, unplaced, volumes = unpack(cmsgpack.unpack(ARGV[1]))

for field, value in pairs(meta) do
  if redis.call('HGET', meta_key, field) ~= value then
    return {'meta', field}
  end
end
for _, week in ipairs(weeks) do
  local scored_by = redis.call('HGET', weeks_key, week)
  if scored_by and cjson.decode(scored_by).digest ~= digest then
    return {'model', week}
  end
end

for _, week in ipairs(weeks) do
  redis.call('HSETNX', weeks_key, week, model)
end

local new, touched = {}, {}
for i, post in ipairs(placed) do
  local ids_key, id, cells_key, cell, amounts, marks, posts_key, flags_key, flags = unpack(post)
  new[i] = redis.call('SADD', ids_key, id)
  if new[i] == 1 then
    local slot = touched[cells_key .. cell]
    if not slot then
      local stored = redis.call('HGET', cells_key, cell)
      slot = {cells_key, cell, stored and cmsgpack.unpack(stored) or {}}
      touched[cells_key .. cell] = slot
    end
    local counters = slot[3]
    for at, amount in ipairs(amounts) do
      counters[at] = (counters[at] or 0) + amount
    end
    -- A mark stands for one author or wording in one counter, which grows only the first time it is seen.
    for _, mark in ipairs(marks) do
      counters[mark[1]] = counters[mark[1]] + redis.call('SADD', mark[2], mark[3])
    end
    redis.call('HINCRBY', posts_key, cell, 1)
    for _, flag in ipairs(flags) do
      redis.call('SADD', flags_key, flag)
    end
  end
end
for _, slot in pairs(touched) do
  redis.call('HSET', slot[1], slot[2], cmsgpack.pack(slot[3]))
end

-- Unplaced ids are kept apart, so that a better gazetteer can still place those posts in a later replay.
for _, post in ipairs(unplaced) do
  local placed_key, unplaced_key, id = unpack(post)
  new[#new + 1] = redis.call('SISMEMBER', placed_key, id) == 1 and 0 or redis.call('SADD', unplaced_key, id)
end

for _, volume in ipairs(volumes) do
  local feeds_key, feed, volume_key, ids = unpack(volume)
  redis.call('SADD', feeds_key, feed)
  for first = 1, #ids, 1000 do
    redis.call('PFADD', volume_key, unpack(ids, first, math.min(first + 999, #ids)))
  end
end

return {'ok', table.concat(new)}
