import { useState } from "react";
import Plan from "./Plan";

export default function App() {
  const [route, setRoute] = useState(location.pathname);
  const [names, setNames] = useState(["Basic", "Plus", "Team"]);
  const [isOpen, setOpen] = useState(false);
  const follow = (event) => {
    event.preventDefault();
    history.pushState(null, "", event.target.href);
    setRoute(location.pathname);
  };
  return (
    <main>
      <nav>
        <a href="/" onClick={follow}>Home</a> <a href="/about?tab=2" onClick={follow}>About</a>
      </nav>
      {route === "/about" ? <h1>About us</h1> : <h1>Plans</h1>}
      <ul hidden={route === "/about"}>
        {names.map((name, index) => <Plan key={index} name={name} />)}
      </ul>
      <p id="count">{String(names.length * 7)}</p>
      <input aria-label="Coupon" />
      <button id="drop" onClick={() => setNames(names.slice(1))}>Drop the first</button>
      <button id="open" onClick={() => setOpen(!isOpen)}>Terms</button>
      {isOpen && (
        <section className="dialog">
          <h2>Cancel at any time</h2>
        </section>
      )}
    </main>
  );
}
