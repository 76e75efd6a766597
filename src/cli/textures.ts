// The pictures that `--texture` names: files, a cube's six, or frames from standard input.
import { MAX_SIDE } from '../kernels/texture/levels.ts'
import { loadSharp, readPicture, type Picture } from '../plugin/images.ts'
import { facesOf } from '../plugin/passes/media.ts'
import { isFile } from '../plugin/text/files.ts'
import { readFrames } from './frames.ts'

export type Fit = 'cover' | 'contain' | 'fill'

export interface TextureFlags {
  size: [number, number]
  texture?: [string, string][]
  inputSize?: [number, number]
  /** By texture's name, or by '' for all. */
  fit?: [string, Fit][]
}

const STDIN = '-'

/** The name of the texture that is read from standard input. */
export function pipedName({ texture = [], inputSize }: TextureFlags): string | undefined {
  const [name, second] = texture.filter(([, path]) => path === STDIN).map(([one]) => one)
  if (second) throw new Error('only one texture can come from standard input')
  if (inputSize && !name)
    throw new Error('--input-size is for --texture NAME=-, which reads frames from standard input')
  return name
}

/** One file, or a cube's six. */
export function filesOfTexture(path: string, isCube: boolean): string[] {
  if (path === STDIN && isCube) throw new Error('a cube cannot come from standard input')
  if (!isCube) return path === STDIN ? [] : [path]
  const faces = facesOf(path).find((paths) => paths.every(isFile))
  if (faces) return faces
  const sets = facesOf(path).map((paths) => paths.join(' '))
  throw new Error(
    `a cube needs six files, for +x -x +y -y +z -z:\n  ${sets.join('\n  or ')}\nA {} in the name stands for the face.`,
  )
}

/** Gives the picture the output's size, if `--fit` asks for that. What it does not reach is transparent. */
async function fitted(
  picture: Picture,
  name: string,
  { size: [width, height], fit: fits }: TextureFlags,
): Promise<Picture> {
  const byName = new Map(fits)
  const fit = byName.get(name) ?? byName.get('')
  if (!fit || (picture.width === width && picture.height === height)) return picture
  const sharp = await loadSharp()
  const image = sharp(picture.data, { raw: { width: picture.width, height: picture.height, channels: 4 } })
  const data = await image.resize(width, height, { fit, background: '#0000' }).raw().toBuffer()
  return { width, height, data }
}

/** Those that are in files, by name. */
export async function readTextures(
  flags: TextureFlags,
  isCube: (name: string) => boolean,
): Promise<Map<string, Picture | Picture[]>> {
  const { texture = [], fit = [] } = flags
  const stray = fit.find(([fitName]) => !texture.some(([name]) => !fitName || name === fitName))
  if (stray) throw new Error(`--fit needs a --texture${stray[0] && ` named ${stray[0]}`}`)
  const pictures = new Map<string, Picture | Picture[]>()
  for (const [name, path] of texture) {
    const read = await Promise.all(filesOfTexture(path, isCube(name)).map(readPicture))
    if (isCube(name) && read.some(({ width, height }) => width !== read[0].width || height !== width))
      throw new Error(`the faces of the cube ${path} must be squares of one size`)
    if (read.length) pictures.set(name, isCube(name) ? read : await fitted(read[0], name, flags))
  }
  return pictures
}

/** Gives a function that gives the next frame of standard input, or nothing at its end. */
export function pipedFrames(name: string, flags: TextureFlags): () => Promise<Picture | undefined> {
  const size = flags.inputSize ?? flags.size
  if (Math.max(...size) > MAX_SIDE) throw new Error(`a texture has at most ${MAX_SIDE} pixels a side`)
  const frames = readFrames(size)
  return async () => {
    const { value } = await frames.next()
    return value ? fitted(value, name, flags) : undefined
  }
}

/** Frames that nobody reads would keep the process alive. */
export function closeInput(flags: TextureFlags): void {
  if (pipedName(flags)) process.stdin.destroy()
}
