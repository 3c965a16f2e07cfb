with Ada.Strings.Unbounded; use Ada.Strings.Unbounded;
procedure Other_Unit is
   S : Ada.Strings.Unbounded.Unbounded_String := To_Unbounded_String ("a");
begin
   null;
end Other_Unit;
