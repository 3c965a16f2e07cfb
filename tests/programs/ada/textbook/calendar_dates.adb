-- Enumerations, records, case statements and an exception for bad dates.
with Ada.Text_IO; use Ada.Text_IO;
with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;

procedure Calendar_Dates is
   type Month is (Jan, Feb, Mar, Apr, May, Jun, Jul, Aug, Sep, Oct, Nov, Dec);
   type Weekday is (Mon, Tue, Wed, Thu, Fri, Sat, Sun);
   subtype Workday is Weekday range Mon .. Fri;
   type Year_Number is range 1900 .. 2099;
   type Date is record
      Day  : Integer range 1 .. 31 := 1;
      Mo   : Month := Jan;
      Year : Year_Number := Year_Number'First;
   end record;
   Bad_Date : exception;

   function Length (M : Month; Y : Year_Number) return Positive is
   begin
      case M is
         when Apr | Jun | Sep | Nov => return 30;
         when Feb => return 28 + Boolean'Pos (Y mod 4 = 0 and (Y mod 100 /= 0 or Y mod 400 = 0));
         when others => return 31;
      end case;
   end Length;

   procedure Advance (D : in out Date) is
   begin
      if D.Day > Length (D.Mo, D.Year) then
         raise Bad_Date;
      elsif D.Day < Length (D.Mo, D.Year) then
         D.Day := D.Day + 1;
      elsif D.Mo = Month'Last then
         D := (1, Month'First, D.Year + 1);
      else
         D := (Year => D.Year, Mo => Month'Succ (D.Mo), Day => 1);
      end if;
   end Advance;

   Today   : Date;
   Name    : Weekday := Mon;
   Unlucky : array (Weekday) of Natural := (others => 0);
begin
   loop
      if Today.Day = 13 then
         Unlucky (Name) := Unlucky (Name) + 1;
      end if;
      exit when Today = (31, Dec, 1927);
      Advance (Today);
      Name := Weekday'Val ((Weekday'Pos (Name) + 1) mod 7);
   end loop;
   for W in Unlucky'Range loop
      Put (Weekday'Image (W));
      Put (Unlucky (W), Width => 5);
      Put_Line (" " & Boolean'Image (W in Workday));
   end loop;
   for Attempt in 1 .. 2 loop
      begin
         Today := (29 + 2 * (Attempt - 1), Month'Val (1 + 10 * (Attempt - 1)), 2099);
         Advance (Today);
      exception
         when Bad_Date => Put_Line ("no such day");
         when Constraint_Error => Put_Line ("past" & Year_Number'Image (Today.Year));
      end;
   end loop;
end Calendar_Dates;
