export default function Plan({ name }) {
  return (
    <li className="plan">
      <b>{name}</b> <button>Buy</button>
    </li>
  );
}
