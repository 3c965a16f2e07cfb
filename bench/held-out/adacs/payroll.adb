-- Records as values: sorts employees by department, name and pay, and sums up each department.
-- Input: number of employees and number of rounds.
with Ada.Text_IO; use Ada.Text_IO;
with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;

procedure Payroll is
   type Department is (Sales, Research, Factory, Shipping, Accounts);
   type Date is record
      Year : Integer range 1950 .. 2050;
      Month : Integer range 1 .. 12;
   end record;
   type Employee is record
      Name : String (1 .. 8);
      Works_In : Department;
      Hired : Date;
      Pay : Natural;
   end record;
   type Staff is array (Positive range <>) of Employee;

   Size, Rounds : Positive;
   Totals : array (Department) of Natural := (others => 0);
   Seed : Long_Integer := 1;

   function Draw (Bound : Positive) return Natural is
   begin
      Seed := Seed * 48_271 mod 2_147_483_647;
      return Natural (Seed mod Long_Integer (Bound));
   end Draw;

   function Recruit return Employee is
      E : Employee;
   begin
      for I in E.Name'Range loop
         E.Name (I) := Character'Val (Character'Pos ('a') + Draw (4));
      end loop;
      E.Works_In := Department'Val (Draw (5));
      E.Hired.Year := 1980 + Draw (40);
      E.Hired.Month := 1 + Draw (12);
      E.Pay := 2_000 + Draw (6_000);
      return E;
   end Recruit;

   function "<" (A, B : Employee) return Boolean is
   begin
      if A.Works_In /= B.Works_In then
         return A.Works_In < B.Works_In;
      elsif A.Name /= B.Name then
         return A.Name < B.Name;
      end if;
      return A.Pay < B.Pay;
   end "<";

   procedure Sort (People : in out Staff) is
      Middle : constant Natural := (People'First + People'Last) / 2;
   begin
      if People'Length < 2 then
         return;
      end if;
      Sort (People (People'First .. Middle));
      Sort (People (Middle + 1 .. People'Last));
      declare
         Left : constant Staff := People (People'First .. Middle);
         L : Positive := Left'First;
         R : Positive := Middle + 1;
      begin
         for I in People'Range loop
            exit when L > Left'Last;
            if R <= People'Last and then People (R) < Left (L) then
               People (I) := People (R);
               R := R + 1;
            else
               People (I) := Left (L);
               L := L + 1;
            end if;
         end loop;
      end;
   end Sort;

   function Bonus (E : Employee) return Natural is
   begin
      return E.Pay * ((2020 - E.Hired.Year) * 12 - E.Hired.Month + 1) / 1_000;
   end Bonus;
begin
   Get (Size);
   Get (Rounds);
   for Round in 1 .. Rounds loop
      declare
         People : Staff (1 .. Size);
      begin
         for I in People'Range loop
            People (I) := Recruit;
         end loop;
         Sort (People);
         for I in People'Range loop
            declare
               Total : Natural renames Totals (People (I).Works_In);
            begin
               Total := (Total * 3 + Bonus (People (I))) mod 100_000_007;
            end;
         end loop;
      end;
   end loop;
   for D in Department loop
      Put (Department'Image (D)); Put (Totals (D)); New_Line;
   end loop;
end Payroll;
