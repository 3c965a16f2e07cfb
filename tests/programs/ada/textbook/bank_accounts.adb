-- Exceptions that propagate, are raised again and finally end the program.
with Ada.Text_IO; use Ada.Text_IO;

procedure Bank_Accounts is
   package Bank is
      type Money is range -1_000_00 .. 10_000_00;
      type Account is private;
      Overdrawn : exception;
      procedure Open (A : out Account; Deposit : Money := 10_00);
      procedure Transfer (From, To : Account; Amount : Money);
      function Balance (A : Account) return Money;
   private
      type Account is range 0 .. 3;
   end Bank;

   package body Bank is
      Ledger : array (Account range 1 .. Account'Last) of Money;
      Opened : Account;

      procedure Open (A : out Account; Deposit : Money := 10_00) is
      begin
         Opened := Opened + 1;
         Ledger (Opened) := Deposit;
         A := Opened;
      end Open;

      procedure Transfer (From, To : Account; Amount : Money) is
      begin
         Ledger (From) := Ledger (From) - Amount;
         begin
            if Ledger (From) < 0 then
               raise Overdrawn;
            end if;
            Ledger (To) := Ledger (To) + Amount;
         exception
            when others =>
               Ledger (From) := Ledger (From) + Amount;
               Put_Line ("rolled back");
               raise;
         end;
      end Transfer;

      function Balance (A : Account) return Money is
      begin
         return Ledger (A);
      end Balance;
   begin
      Opened := 0;
      Put_Line ("the bank is open");
   end Bank;

   package B renames Bank;
   Ann, Bob, Cy : B.Account;
begin
   B.Open (Ann);
   B.Open (Deposit => 9_999_00, A => Bob);
   B.Open (Cy, 0);
   B.Transfer (Ann, Cy, 2_50);
   begin
      B.Transfer (To => Bob, From => Ann, Amount => 5_00);
   exception
      when Constraint_Error => Put_Line ("too rich");
   end;
   begin
      B.Open (Cy);
   exception
      when Constraint_Error => Put_Line ("no room");
   end;
   Put (B.Money'Image (B.Balance (Ann)) & B.Money'Image (B.Balance (Cy)));
   B.Transfer (Cy, Ann, 3_00);
end Bank_Accounts;
