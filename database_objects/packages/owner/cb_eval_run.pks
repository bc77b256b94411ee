create or replace package cb_eval_run authid definer as
   -- Internal. Runs of a chatbot's cases, as cb_evaluation describes them. Makes every change to them and their results.

   -- A run that is not stored. Raises as cb_model.load does.
   function planned(
      p_chatbot_id     in number,
      p_model_id       in number,
      p_prompt         in clob,
      p_calls_model    in boolean,
      p_judge_model_id in number
   ) return cb_eval_runs%rowtype;

   function open_run(
      p_chatbot_id     in number,
      p_model_id       in number,
      p_prompt         in clob,
      p_calls_model    in boolean,
      p_judge_model_id in number,
      p_case_name      in varchar2
   ) return number;

   -- NULL when no case waits. The caller undoes a failure.
   function run_next(p_run_id in number) return json_object_t;

   function report(p_run_id in number) return json_object_t;

   -- Does run_next, and returns the report with only that case listed.
   function step(p_run_id in number) return json_object_t;

   -- Deletes the results of the cases that run as this user, since they hold what tools said of them.
   procedure erase_user(p_user_id in varchar2);

   procedure purge(p_before in timestamp with time zone);
end cb_eval_run;
/
