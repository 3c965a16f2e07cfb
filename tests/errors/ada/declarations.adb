procedure Declarations is
   package Stacks is
      type Stack is private;
      Empty : constant Stack;
      procedure Push (S : in out Stack);
   private
      type Stack is record
         Depth : Natural;
      end record;
   end Stacks;
   type Row is array (1 .. 3) of Integer;
   type Day is (Mon, Tue, Wed);
   S : Stacks.Stack;
   T : String;
   R : Row := (1 => 0, 3 => 0);
   D : Day := Mon;
   Wait : Duration;
   Big : Integer := 2 ** 31;
   Zero : Positive := 0;
begin
   S.Depth := 1;
   case D is
      when Mon => goto Inside;
   end case;
   loop
      <<Inside>>
      exit when R = (others => 0) or R'Size > 0;
   end loop;
end Declarations;
