create or replace package cb_budget authid definer as
   -- Internal. A chatbot's daily_token_budget and monthly_cost_limit, as counted in cb_call_log.
   -- A call is logged with an estimate before it starts, so that calls at the same time cannot all spend the same rest.

   type t_limits is record (
      daily_tokens number,
      monthly_cost number
   );

   function limits_of(p_thread in cb_thread.t_thread) return t_limits;

   function is_spent(p_thread in cb_thread.t_thread) return boolean;

   -- Raises cb_error.e_budget_exceeded when either is spent.
   procedure check_left(p_thread in cb_thread.t_thread);

   -- Logs a call that is about to start, and returns its id. Raises as check_left does, unless p_is_admitted; and
   -- cb_error.e_busy when the row cannot be written, since the call would then cost nothing.
   function reserve(p_entry in json_object_t, p_limits in t_limits, p_is_admitted in boolean) return number;

   -- For cb_log_store, which holds the chatbot's lock: a number below 0 if the entry may not be logged, else NULL.
   function refusal(p_entry in json_object_t) return number;
end cb_budget;
/
