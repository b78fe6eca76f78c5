export function Bolt() {
  return (
    <svg class="bolt" viewBox="0 0 24 24" aria-hidden="true">
      <path d="M14 1 4 14h7l-1 9 10-13h-7z" fill="currentColor" />
    </svg>
  );
}
