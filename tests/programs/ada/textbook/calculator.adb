-- Mutually recursive functions that parse and evaluate expressions.
with Ada.Text_IO; use Ada.Text_IO;

procedure Calculator is
   Syntax_Error : exception;

   function Evaluate (Source : String) return Integer is
      Text : constant String := Source & ASCII.NUL;
      Here : Positive := Text'First;

      function Accepted (C : Character) return Boolean is
      begin
         while Text (Here) = ' ' loop
            Here := Here + 1;
         end loop;
         if Text (Here) /= C then
            return False;
         end if;
         Here := Here + 1;
         return True;
      end Accepted;

      function Sum return Integer;

      function Factor return Integer is
         Value, Start : Integer;
      begin
         if Accepted ('(') then
            Value := Sum;
            if not Accepted (')') then
               raise Syntax_Error;
            end if;
         elsif Accepted ('-') then
            return -Factor;
         else
            Start := Here;
            while Text (Here) in '0' .. '9' loop
               Here := Here + 1;
            end loop;
            if Here = Start then
               raise Syntax_Error;
            end if;
            Value := Integer'Value (Text (Start .. Here - 1));
         end if;
         if Accepted ('^') then
            return Value ** Factor;
         end if;
         return Value;
      end Factor;

      function Sum return Integer is
         Value : Integer := Factor;
      begin
         loop
            if Accepted ('+') then
               Value := Value + Factor;
            elsif Accepted ('/') then
               Value := Value / Factor;
            elsif Accepted ('%') then
               Value := Value mod Factor;
            else
               return Value;
            end if;
         end loop;
      end Sum;
   begin
      return Sum;
   end Evaluate;

   procedure Try (Source : String) is
   begin
      Put (Source & " = ");
      Put_Line (Integer'Image (Evaluate (Source)));
   exception
      when Syntax_Error => Put_Line ("syntax error");
      when others => Put_Line ("arithmetic error");
   end Try;
begin
   Try ("1 + (20 / -3) + 2^3^2");
   Try ("(-13 % 5) + (13 % -5)");
   Try ("(-2)^31");
   Try ("(-2)^31 / -1");
   Try ("2^31");
   Try ("2^-1");
   Try ("7 / (1 + -1)");
   Try ("99999999999");
   Try ("(1 + ");
end Calculator;
