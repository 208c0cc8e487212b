return {
  filter = function(agent) return agent.name ~= "scratch" end,
  rank = function(agent) return agent.branch == "main" and 0 or 1 end,
  badge = function(_, default) return default end,
  status = function(_, default) return default end,
}
