-- Applies a batch so that each post counts once, however often it arrives. payload.py builds the arguments.
-- A script is not rolled back when it fails, so every check comes before the first write.
local batch = cmsgpack.unpack(ARGV[1])
local keys = batch.keys

for field, value in pairs(batch.meta) do
  if redis.call('HGET', keys.meta, field) ~= value then
    return {'meta', field}
  end
end
for name, week in pairs(batch.weeks) do
  local scored_by = redis.call('HGET', keys.weeks, name)
  if redis.call('SISMEMBER', keys.sealed, name) == 1 then
    week.refused = 'sealed week'
  elseif scored_by and cjson.decode(scored_by).digest ~= batch.digest then
    -- After a change of model, one late post for an earlier week must not hold up a live feed.
    if name >= batch.strict_from then
      return {'model', name}
    end
    week.refused = 'week of another model'
  end
end

local tally = batch.tally
local function count(outcome, posts)
  tally[outcome] = (tally[outcome] or 0) + posts
end

local function delete(handle)
  redis.call('SET', keys.tombstone .. handle, '', 'EX', batch.tombstone_s)
  for _, id in ipairs(redis.call('SMEMBERS', keys.owns .. handle)) do
    redis.call('DEL', keys.evidence .. id)
  end
  redis.call('DEL', keys.evidence .. handle, keys.owns .. handle)
end

-- `owners` are the other handles by which the post can be deleted: its author, and any alias.
local function keep_evidence(id, evidence, owners)
  local tombstones = {keys.tombstone .. id}
  for i, owner in ipairs(owners) do
    tombstones[i + 1] = keys.tombstone .. owner
  end
  if redis.call('EXISTS', unpack(tombstones)) == 0 then
    redis.call('SET', keys.evidence .. id, evidence, 'EX', batch.evidence_s)
    for _, owner in ipairs(owners) do
      redis.call('SADD', keys.owns .. owner, id)
      redis.call('EXPIRE', keys.owns .. owner, batch.evidence_s)
    end
  end
end

local function add_placed(week)
  local touched = {}
  for _, post in ipairs(week.placed) do
    local placed_key, unplaced_key, id, feed = unpack(post, 1, 4)
    local cell, hour, amounts, marks, posts_key, flags_key, flags, trace, evidence = unpack(post, 5)
    if redis.call('SADD', placed_key, id) == 0 then
      count('duplicate', 1)
    else
      count('counted', 1)
      if batch.replayed and redis.call('SISMEMBER', unplaced_key, id) == 0 then
        week.arrived[feed] = (week.arrived[feed] or 0) + 1
      end
      if not touched[cell] then
        local stored = redis.call('HGET', week.cells_key, cell)
        touched[cell] = stored and cmsgpack.unpack(stored) or {}
      end
      local counters = touched[cell]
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
      if #flags > 0 then
        redis.call('HINCRBY', week.flag_counts_key, hour, 1)
      end
      redis.call('SADD', trace[1], ARGV[trace[2]])
      if evidence then
        keep_evidence(id, unpack(evidence))
      end
    end
  end
  for cell, counters in pairs(touched) do
    redis.call('HSET', week.cells_key, cell, cmsgpack.pack(counters))
  end
end

local function add_unplaced(week)
  -- A replay keeps their ids apart from the placed ones, so that a better gazetteer can still place them later.
  for _, post in ipairs(week.unplaced_ids) do
    local placed_key, unplaced_key, id, feed, reason = unpack(post)
    local new = redis.call('SISMEMBER', placed_key, id) == 0 and redis.call('SADD', unplaced_key, id) == 1
    count(new and reason or 'duplicate', 1)
    if new then
      week.arrived[feed] = (week.arrived[feed] or 0) + 1
    end
  end
  for reason, posts in pairs(week.unplaced_counts) do
    count(reason, posts)
  end
  for _, cell in ipairs(week.dropped) do
    redis.call('SADD', week.dropped_key, cell)
  end
end

-- A replay's ids make its volumes exact. A live feed's are estimated, which varies a little with the hash key.
local function add_volumes(week)
  for feed, posts in pairs(week.arrived) do
    redis.call('HINCRBY', week.volumes_key, feed, posts)
  end
  for _, volume in ipairs(week.volumes) do
    local feed, volume_key, ids = unpack(volume)
    redis.call('SADD', week.coverage_key, feed)
    for first = 1, #ids, 1000 do
      redis.call('PFADD', volume_key, unpack(ids, first, math.min(first + 999, #ids)))
    end
  end
end

for _, handle in ipairs(batch.deletions) do
  delete(handle)
end
for name, week in pairs(batch.weeks) do
  if week.refused then
    count(week.refused, week.posts)
  else
    redis.call('HSETNX', keys.weeks, name, batch.model)
    if batch.replayed then
      redis.call('SADD', keys.replayed, name)
    end
    week.arrived = {}
    add_placed(week)
    add_unplaced(week)
    add_volumes(week)
  end
end

-- Only the first delivery leaves a receipt: a second would report every post as a duplicate.
local receipt = cjson.encode(tally)
if batch.receipt then
  redis.call('HSETNX', batch.receipt[1], batch.receipt[2], receipt)
  redis.call('EXPIRE', batch.receipt[1], batch.receipt[3])
end
return {'ok', receipt}
