create or replace package cb_log_store authid definer as
   -- Internal. The inserts behind cb_platform.write_autonomously, so that each platform holds none of its own.
   -- It makes every change to cb_log, cb_call_log and cb_note_locks.

   -- p_entry has "kind" (LOG, CALL, RESERVATION, TOTALS, TRACE, LIVE, NOTE_LOCK or USER_LOCK) and that table's columns.
   -- Returns the row's id, if it is one row.
   function store(p_entry in json_object_t) return number;

   -- The rows stay, for their figures, without the user's id or words.
   procedure erase_user(p_user_id in varchar2);

   procedure drop_note_lock(p_key in number);

   -- These two return how many rows went. The calls that a monthly cost limit still counts stay.
   function purge_calls(p_before in timestamp with time zone) return number;
   function purge_failures(p_before in timestamp with time zone) return number;
end cb_log_store;
/
