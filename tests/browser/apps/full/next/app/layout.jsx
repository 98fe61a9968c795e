export default function Layout({ children }) {
  return (
    <html lang="en">
      <body style={{ margin: 40 }}>{children}</body>
    </html>
  );
}
