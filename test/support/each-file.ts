import { afterAll } from 'vitest';
import { removeTempFolders } from './daemon.js';

afterAll(removeTempFolders);
