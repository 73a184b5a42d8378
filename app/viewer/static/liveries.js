// Each car's colour: its side's in a team game, else its team's, else its own.

const PALETTE = [
  "#ff3b4e",
  "#2f9bff",
  "#ffc21a",
  "#21d9a4",
  "#ff7ad9",
  "#ff8a1f",
  "#a58bff",
  "#f2f5f9",
  "#9be22d",
  "#3fe0ff",
  "#c9906b",
  "#5f72ff",
  "#e6d98a",
  "#d13c92",
  "#2aa866",
  "#9fb0c4",
];
export const SIDES = { Blue: "#2f9bff", Orange: "#ff8a1f", Racers: "#ffc21a", Cops: "#5f72ff" };
const ROLES = { cop: "#e9eef7", traffic: "#8b95a3" };

export function liveries(cars) {
  const owners = cars.map((car, index) => car.team || index);
  const distinct = [...new Set(owners)];
  return cars.map(({ side, role }, index) => {
    const order = distinct.indexOf(owners[index]);
    return SIDES[side] ?? ROLES[role] ?? PALETTE[order] ?? `hsl(${(order * 137) % 360} 70% 70%)`;
  });
}
