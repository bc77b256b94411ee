create or replace package cb_user_lock authid definer as
   -- Internal. A lock that all of a user's calls share, and that erasure needs alone. Oracle has no shared lock on a
   -- row, so each call locks a row of its own in cb_user_locks. User ids are as they are stored.

   -- Holds the lock until the caller's transaction ends. It never waits. With no user, or if no row can be written, it
   -- does nothing.
   procedure hold(p_user_id in varchar2);

   -- As hold, but also with no user. Returns the id of the row that it holds, or NULL if none could be written.
   function held_row(p_user_id in varchar2) return number;

   -- Whether no other transaction holds that row now; false for NULL. It never waits, and takes the row if it is free.
   function is_released(p_id in number) return boolean;

   -- Waits for every transaction that holds the lock now, and deletes the user's rows. Call it before locking anything
   -- that those may wait for.
   procedure drain(p_user_id in varchar2);

   -- For cb_log_store: makes a row, and returns its id.
   function store_entry(p_entry in json_object_t) return number;
end cb_user_lock;
/
