-- Long_Float in records with overloaded operators: Runge-Kutta steps through Lorenz's equations,
-- and a histogram of the heights reached. Input: number of orbits and steps in each.
with Ada.Text_IO; use Ada.Text_IO;
with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;

procedure Orbits is
   subtype Real is Long_Float;
   type Point is record
      X, Y, Z : Real;
   end record;

   Count, Steps : Positive;
   Heights : array (0 .. 11) of Natural := (others => 0);
   Crossings : Natural := 0;

   function "+" (A, B : Point) return Point is
   begin
      return (A.X + B.X, A.Y + B.Y, A.Z + B.Z);
   end "+";

   function "*" (K : Real; A : Point) return Point is
   begin
      return (K * A.X, K * A.Y, K * A.Z);
   end "*";

   function Velocity (P : Point) return Point is
   begin
      return (X => 10.0 * (P.Y - P.X), Y => P.X * (28.0 - P.Z) - P.Y, Z => P.X * P.Y - 2.625 * P.Z);
   end Velocity;

   procedure Advance (P : in out Point; Time : Real) is
      K1 : constant Point := Velocity (P);
      K2 : constant Point := Velocity (P + (Time / 2.0) * K1);
      K3 : constant Point := Velocity (P + (Time / 2.0) * K2);
      K4 : constant Point := Velocity (P + Time * K3);
   begin
      P := P + (Time / 6.0) * (K1 + 2.0 * K2 + 2.0 * K3 + K4);
   end Advance;
begin
   Get (Count);
   Get (Steps);
   declare
      Swarm : array (1 .. Count) of Point;
      Before : Real;
      Band : Natural;
   begin
      for I in Swarm'Range loop
         Swarm (I) := (1.0, Real (I) / Real (Count), 20.0);
      end loop;
      for Step in 1 .. Steps loop
         for I in Swarm'Range loop
            Before := Swarm (I).X;
            Advance (Swarm (I), 1.0 / 128.0);
            if Before * Swarm (I).X < 0.0 then
               Crossings := Crossings + 1;
            end if;
            Band := Integer'Min (Integer (abs Swarm (I).Z / 5.0), Heights'Last);
            Heights (Band) := Heights (Band) + 1;
         end loop;
      end loop;
   end;
   for Band in Heights'Range loop
      Put (Heights (Band), 9);
   end loop;
   New_Line;
   Put (Crossings, 0); New_Line;
end Orbits;
