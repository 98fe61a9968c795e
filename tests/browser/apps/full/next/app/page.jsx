import Counter from "./counter";

export default function Page() {
  return (
    <main>
      <h1>Plans</h1>
      <p>Choose one of them for your team.</p>
      <Counter />
    </main>
  );
}
