import { useState } from 'preact/hooks';
import { admin } from './api.js';
import { Alert } from './parts/callouts.js';
import { Field } from './parts/fields.js';
import { useAction } from './use-action.js';
import { t } from './words/index.js';
import { LABELS } from './words/labels.js';

const LONGEST_SIDE = 1600;
const MAX_PNG_BYTES = 500_000;

/** Drawn anew, which makes a phone's photo small enough, and leaves behind where it was taken. */
async function redrawn(file: File): Promise<Blob> {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(t('This browser cannot read that picture. Save it as JPEG or PNG.'));
  });
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale)];
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  const encoded = (type: string) =>
    new Promise<Blob>((resolve) => canvas.toBlob((blob) => resolve(blob as Blob), type, 0.85));
  context.imageSmoothingQuality = 'high';
  context.drawImage(bitmap, 0, 0, width, height);
  const png = await encoded('image/png');
  if (png.size <= MAX_PNG_BYTES) return png;
  // JPEG would make whatever is transparent black.
  Object.assign(context, { globalCompositeOperation: 'destination-over', fillStyle: '#fff' }).fillRect(
    0,
    0,
    width,
    height,
  );
  return encoded('image/jpeg');
}

/** An address, which an upload can fill in. */
export function PictureField({ name, first }: { name: 'imageUrl' | 'logoUrl'; first: string }) {
  const [url, setUrl] = useState(first);
  const { busy, error, run } = useAction();
  async function upload(input: HTMLInputElement) {
    const file = input.files?.[0];
    if (!file) return;
    // So that the form cannot be saved without the picture that it seems to have.
    input.setCustomValidity(t('Uploading…'));
    try {
      const field = input.form?.elements.namedItem(name) as HTMLInputElement;
      field.value = (await admin().uploadPicture({ file: await redrawn(file) })).url;
      field.dispatchEvent(new Event('input', { bubbles: true }));
    } finally {
      input.setCustomValidity('');
      input.value = '';
    }
  }
  return (
    <>
      <Field
        label={LABELS[name]}
        name={name}
        value={url}
        onInput={({ currentTarget }) => setUrl(currentTarget.value)}
      />
      <div class="stack">
        <Field
          label={busy ? t('Uploading…') : t('Or upload a picture')}
          type="file"
          accept="image/*"
          onChange={({ currentTarget }) => run(() => upload(currentTarget))}
        />
        {url.includes('/v1/pictures/') && <img class="thumbnail" src={url} alt="" />}
        <Alert>{error}</Alert>
      </div>
    </>
  );
}
