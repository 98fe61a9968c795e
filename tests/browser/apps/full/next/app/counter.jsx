"use client";

import { useState } from "react";

export default function Counter() {
  const [seats, setSeats] = useState(1);
  return <button onClick={() => setSeats(seats + 1)}>{seats} seats</button>;
}
