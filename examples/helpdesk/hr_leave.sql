-- The HR application's rules for leave. Its pages call this package, which knows nothing of chatbots or JSON.
create or replace package hr_leave authid definer as
   -- Of vacation. Requests that still wait count as taken.
   function days_left(p_user_id in varchar2, p_year in pls_integer default null) return number;

   procedure request_leave(
      p_user_id     in  varchar2,
      p_first_day   in  date,
      p_last_day    in  date,
      p_request_id  out number,
      p_days        out number,
      p_kind        in  varchar2 default 'vacation',
      p_is_half_day in  boolean  default false,
      p_note        in  varchar2 default null
   );

   -- Until the day before it starts.
   procedure cancel_leave(p_user_id in varchar2, p_request_id in pls_integer);

   -- Only the manager of whoever asked may.
   procedure decide_leave(p_user_id in varchar2, p_request_id in pls_integer, p_decision in varchar2);
end hr_leave;
/

create or replace package body hr_leave as
   c_refused constant pls_integer := -20800;

   procedure refuse(p_reason in varchar2) is
   begin
      raise_application_error(c_refused, p_reason);
   end refuse;

   -- Left to itself, Oracle writes half a day as .5.
   function shown(p_days in number) return varchar2 is
   begin
      return rtrim(to_char(p_days, 'FM9990.9'), '.');
   end shown;

   function working_days(p_first_day in date, p_last_day in date) return number is
      l_day  date := p_first_day;
      l_days number := 0;
   begin
      while l_day <= p_last_day loop
         if l_day - trunc(l_day, 'IW') < 5 then
            l_days := l_days + 1;
         end if;
         l_day := l_day + 1;
      end loop;
      return l_days;
   end working_days;

   function days_left(p_user_id in varchar2, p_year in pls_integer default null) return number is
      l_year    constant number := coalesce(p_year, extract(year from sysdate));
      l_allowed number;
      l_taken   number;
   begin
      select max(s.vacation_days) into l_allowed from hr_staff s where s.user_id = upper(p_user_id);
      if l_allowed is null then
         refuse('Only a member of staff who has signed in has leave.');
      end if;
      select coalesce(sum(r.days), 0)
        into l_taken
        from hr_leave_requests r
       where r.user_id = upper(p_user_id)
         and r.kind = 'vacation'
         and r.status in ('requested', 'approved')
         and extract(year from r.first_day) = l_year;
      return l_allowed - l_taken;
   end days_left;

   procedure request_leave(
      p_user_id     in  varchar2,
      p_first_day   in  date,
      p_last_day    in  date,
      p_request_id  out number,
      p_days        out number,
      p_kind        in  varchar2 default 'vacation',
      p_is_half_day in  boolean  default false,
      p_note        in  varchar2 default null
   ) is
      l_first constant date := trunc(p_first_day);
      l_last  constant date := trunc(p_last_day);
      l_left  number;
      l_clash number;
   begin
      if l_first is null or l_last is null then
         refuse('Leave needs a first and a last day.');
      elsif l_first < trunc(sysdate) then
         refuse('Leave cannot start in the past.');
      elsif l_last < l_first then
         refuse('The last day is before the first.');
      elsif extract(year from l_first) <> extract(year from l_last) then
         refuse('Leave that runs over New Year needs one request for each year.');
      elsif p_is_half_day and l_first <> l_last then
         refuse('Only a single day can be a half day.');
      end if;
      p_days := working_days(l_first, l_last) * case when p_is_half_day then 0.5 else 1 end;

      -- The lock keeps two requests at once from both being given the same days.
      for l_row in (select s.user_id from hr_staff s where s.user_id = upper(p_user_id) for update) loop
         null;
      end loop;
      l_left := days_left(p_user_id, extract(year from l_first));
      select min(r.id)
        into l_clash
        from hr_leave_requests r
       where r.user_id = upper(p_user_id)
         and r.status in ('requested', 'approved')
         and r.first_day <= l_last
         and r.last_day >= l_first;
      if p_days = 0 then
         refuse('That is a weekend, which needs no leave.');
      elsif l_clash is not null then
         refuse('Request ' || l_clash || ' already covers some of these days.');
      elsif p_kind = 'vacation' and p_days > l_left then
         refuse('That takes ' || shown(p_days) || ' days of vacation, and ' || shown(l_left) || ' are left.');
      end if;

      insert into hr_leave_requests (user_id, first_day, last_day, days, kind, note)
      values (upper(p_user_id), l_first, l_last, p_days, p_kind, p_note)
      returning id into p_request_id;
   end request_leave;

   procedure cancel_leave(p_user_id in varchar2, p_request_id in pls_integer) is
   begin
      update hr_leave_requests r
         set r.status = 'cancelled'
       where r.id = p_request_id
         and r.user_id = upper(p_user_id)
         and r.status in ('requested', 'approved')
         and r.first_day > sysdate;
      if sql%rowcount = 0 then
         refuse('You have no open request ' || p_request_id || ' whose leave is yet to start.');
      end if;
   end cancel_leave;

   procedure decide_leave(p_user_id in varchar2, p_request_id in pls_integer, p_decision in varchar2) is
   begin
      if p_decision is null or p_decision not in ('approved', 'declined') then
         refuse('The decision must be approved or declined.');
      end if;
      update hr_leave_requests r
         set r.status = p_decision
       where r.id = p_request_id
         and r.status = 'requested'
         and r.user_id in (select s.user_id from hr_staff s where s.manager_id = upper(p_user_id));
      if sql%rowcount = 0 then
         refuse('No request ' || p_request_id || ' waits for your decision.');
      end if;
   end decide_leave;
end hr_leave;
/
