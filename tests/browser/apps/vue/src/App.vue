<script setup>
const names = ["Basic", "Plus", "Team"];
</script>

<template>
  <main>
    <h1>Plans</h1>
    <ul>
      <li v-for="name in names" :key="name">{{ name }}</li>
    </ul>
  </main>
</template>
