<script>
  const names = ["Basic", "Plus", "Team"];
</script>

<main>
  <h1>Plans</h1>
  <ul>
    {#each names as name}
      <li>{name}</li>
    {/each}
  </ul>
</main>
