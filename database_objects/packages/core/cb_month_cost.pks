create or replace package cb_month_cost authid definer as
   -- Internal. What a chatbot's calls have cost in this UTC month: the totals of the earlier ones, and the rest from
   -- cb_call_log. It makes every change to cb_call_totals. Only a chatbot with a monthly_cost_limit gets totals.

   function month_start return timestamp with time zone;

   -- The sum of cb_priced_calls from month_start on, whether or not there are totals.
   function so_far(p_chatbot_id in number) return number;

   -- Has the totals brought up to date, autonomously, when enough calls wait for that. It raises nothing if that fails.
   procedure keep_up(p_chatbot_id in number);

   -- For cb_log_store, which holds the chatbot's lock: the write behind keep_up.
   procedure add_up(p_chatbot_id in number);

   -- Deletes the totals whose calls cb_log_store.purge_calls may delete.
   procedure purge;
end cb_month_cost;
/
