-- Internal. Each call with its cost. A call is priced as its model was at the time; if that had no prices, as it is now.
-- cb_month_cost prices its totals in the same way.
create or replace view cb_priced_calls as
with priced as (
   select l.id, l.purpose, l.chatbot_id, l.chatbot_name, l.model_name, l.user_id, l.status, l.duration_ms, l.created,
          l.eval_run_id,
          coalesce(l.input_tokens, 0) as input_tokens,
          coalesce(l.output_tokens, 0) as output_tokens,
          coalesce(l.cached_tokens, 0) as cached_tokens,
          coalesce(l.cache_write_tokens, 0) as cache_write_tokens,
          coalesce(l.price_input, m.price_input) as price_input,
          coalesce(l.price_output, m.price_output) as price_output,
          coalesce(l.price_cached, l.price_input, m.price_cached, m.price_input) as price_cached,
          coalesce(l.price_cache_write, l.price_input, m.price_cache_write, m.price_input) as price_cache_write
     from cb_call_log l
     left join cb_ai_models m on m.id = l.model_id
)
select p.id, p.purpose, p.chatbot_id, p.chatbot_name, p.model_name, p.user_id, p.status, p.duration_ms, p.created,
       p.eval_run_id, p.input_tokens, p.output_tokens, p.cached_tokens, p.cache_write_tokens,
       ((p.input_tokens - p.cached_tokens - p.cache_write_tokens) * p.price_input
        + p.cached_tokens * p.price_cached
        + p.cache_write_tokens * p.price_cache_write
        + p.output_tokens * p.price_output) * 0.000001 as cost
  from priced p;
